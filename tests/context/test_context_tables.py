import pytest

from finename.context.photo_table import facts_of, read_photo_table
from finename.context.range_table import ranges_of, read_range_table
from finename.context.when_and_where import resolved
from finename.errors import FinenameError
from finename.methods.context.ranges import Area
from finename.photos.folder import open_folder
from finename.run.classes import PhotoClass
from finename.run.files import FileRecord

FILES = ["a.jpg", "b.jpg", "trip/c.jpg"]


@pytest.fixture
def saved(tmp_path):
    def save(*lines):
        (tmp_path / "table.csv").write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / "table.csv"

    return save


def entries(path):
    return read_photo_table(path, path.parent, FILES)[0].by_file


@pytest.mark.parametrize(
    "typed",
    [
        *("2021-05-03", "2021/5/3", "2021:05:03 14:22:01", "2021-05-03T14:22:01.5+02:00"),
        *("20210503", "2021-05", "3 May 2021", "03-May-21", '"May 3rd, 2021"', "May 2021"),
        *("03.05.2021", "23/05/2021", "5/23/21 2:22 PM", "5/5/2021", '"Monday, 3 May 2021"'),
        *("2021.05", "13. 5. 2021", "2021-05-03 14:22 UTC+3", "Mon May 3 14:22:01 2021"),
    ],
)
def test_dates_as_people_write_them(saved, typed):
    assert entries(saved("file,date", f"a.jpg,{typed}"))["a.jpg"].taken_at[:7] == "2021-05"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2021", "2021"),
        ("May 2021", "2021-05"),
        ("3 May 75", "1975-05-03"),
        ("3 May 2021 2:22 PM", "2021-05-03T14:22"),
        ("2021:05:03 14:22:01", "2021-05-03T14:22:01"),
        ("2021-05-03 14:22 UTC+3", "2021-05-03T14:22+03:00"),
        ("2021-05-03 14:22:01 UTC", "2021-05-03T14:22:01Z"),
        ("2021-05-03T14:22:01.5+00:00", "2021-05-03T14:22:01+00:00"),
    ],
)
def test_a_date_is_as_exact_as_it_was_typed(saved, typed, meant):
    assert entries(saved("file,date", f"a.jpg,{typed}"))["a.jpg"].taken_at == meant


@pytest.mark.parametrize(("other", "month"), [("25/12/2020", 4), ("12/25/2020", 3)])
def test_the_rest_of_the_column_tells_day_from_month(saved, other, month):
    entry = entries(saved("file,date", "a.jpg,03/04/2021", f"b.jpg,{other}"))["a.jpg"]
    assert entry.taken_at == f"2021-0{month}-0{7 - month}"


@pytest.mark.parametrize(
    "lines",
    [
        ("file,latitude,longitude", "a.jpg,-33.86,151.2"),
        ("File name;Lat;Long", "a.jpg;-33,860;151,200"),
        ("file,decimalLatitude,decimalLongitude", "a.jpg,33.86 S,151.2°E"),
        ("file\tlat\tlon", "a.jpg\t33°51'36\"S\tE 151 12"),
        (
            "file,GPSLatitude,GPSLatitudeRef,GPSLongitude,GPSLongitudeRef",
            "a.jpg,33.86,S,151.2,East",
        ),
        ("file\tlat\tlon", "a.jpg\t33 deg 51' 36.00\" S\t151 deg 12' 0.00\" E"),
        ("file,GPS", 'a.jpg,"-33.86, 151.2"'),
    ],
)
def test_places_as_people_write_them(saved, lines):
    entry = entries(saved(*lines))["a.jpg"]
    assert (entry.place, entry.words) == (pytest.approx((-33.86, 151.2)), {})


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("b.jpg,2021-13-01,,", 'the date "2021-13-01" does not exist'),
        ("b.jpg,2021-02-29,,", "does not exist"),
        ("b.jpg,2021-02-01 25:00,,", "does not exist"),
        ("b.jpg,2921-02-01,,", "no photo can have been taken"),
        ("b.jpg,03/04/2021,,", "the day could be first or second"),
        ("b.jpg,44321,,", "is not a date"),
        ("b.jpg,May 3,,", "is not a date"),
        ("b.jpg,03 04 2021,,", "the day could be first or second"),
        ("b.jpg,last spring,,", "is not a date"),
        ("b.jpg,,95,10", 'the latitude "95" does not exist'),
        ("b.jpg,,10,-181", 'the longitude "-181" does not exist'),
        ("b.jpg,,10 E,50 N", "is not a latitude"),
        ("b.jpg,,10,", "must be given together"),
        ("a.jpg,2021-06-01,,", "listed again"),
    ],
)
def test_an_impossible_row_is_named(saved, row, cause):
    with pytest.raises(FinenameError, match=f"row 3: .*{cause}"):
        entries(saved("file,date,lat,lon", "a.jpg,2021-05-01,1,2", row))


def test_a_table_of_other_photos_is_refused_and_a_few_strays_are_noted(saved):
    with pytest.raises(FinenameError, match="none of its files is among the photos"):
        entries(saved("file,site", "z.jpg,x"))
    path = saved("file,site", "trip\\C.JPG,x", "z.jpg,x")
    found, (note,) = read_photo_table(path, path.parent, FILES)
    assert (list(found.by_file), "z.jpg" in note) == (["trip/c.jpg"], True)


def test_the_table_fills_in_and_outranks_exif(saved):
    known = {"taken_at": "2020-08-01T10:00:00", "latitude": 1.0, "longitude": 2.0}
    files = [FileRecord(path, 1, 1, digest=path, **known) for path in FILES[:2]]
    files.append(FileRecord(FILES[2], 1, 1, digest="c"))
    lines = ["a.jpg,2021-03-01,NA,NA,", "b.jpg,,0,0,4", 'trip/c.jpg,,5,6,"2,5"']
    path = saved("file,date,lat,lon,Depth", *lines)
    typed = read_photo_table(path, path.parent, FILES)[0]
    files = resolved(files, open_folder(path.parent), [], typed)
    facts = facts_of(files, files, typed)
    assert (facts.month.tolist(), facts.latitude.tolist()) == ([3, 8, 0], [1, 1, 5])
    assert facts.numbers["depth"][1:].tolist() == [4, 2.5]


@pytest.mark.parametrize(
    "cells",
    [
        ("1,200", "850", "1,201,000"),
        ("1.200", "850,0", "1.201.000"),
        ("1\u202f200", "850", "1'201'000"),
        ("1,200", "850", "12,01,000"),
    ],
)
def test_a_column_with_thousands_separators_holds_numbers(saved, cells):
    files = [FileRecord(path, 1, 1, digest=path) for path in FILES]
    table = saved("file;height", *map(";".join, zip(FILES, cells, strict=True)))
    heights = facts_of(files, files, read_photo_table(table, None, FILES)[0]).numbers["height"]
    assert heights.tolist() == [1200, 850, 1201000]


@pytest.mark.parametrize(
    "typed", ["Nov-Feb", "11-2", "november to February", "11; 12; 1; 2", "Jan\u2013Feb and Nov-Dec"]
)
def test_a_season_may_wrap_the_new_year(saved, typed):
    assert read_range_table(saved("name,months", f"wren,{typed}"))[0].months == (1, 2, 11, 12)


def test_ranges_by_region_box_and_point(saved):
    path = saved(
        "Species,Region,From,To,South,North,West,East,Lat,Lon,Radius (km)",
        "wren,Fiji; Tonga,Dec,1,,,,,,,",
        "rook,,,,-20,-15,175,-175,,,",
        "jay,,,,,,,,55,12,30",
    )
    listed = read_range_table(path)
    assert [each.area for each in listed] == [
        *(Area("fiji"), Area("tonga")),
        *(Area(box=(-20, -15, 175, -175)), Area(circle=(55, 12, 30))),
    ]
    assert [len(each.months) for each in listed] == [2, 2, 12, 12]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("wren,13,,,,", '"13" is no month'),
        ("wren,summer,,,,", '"summer" is no month'),
        ("wren,05-Mar,,,,", "looks like a date"),
        ("wren,,60,50,0,1", "lies north of its north"),
        ("wren,,50,60,0,", "the box has no east"),
        ("wren,,50,91,0,1", "does not exist"),
        (",May,,,,", "the name is empty"),
        ("wren,,,,,", "no row has a region"),
    ],
)
def test_an_impossible_range_is_named(saved, row, cause):
    with pytest.raises(FinenameError, match=cause):
        read_range_table(saved("name,months,south,north,west,east", row))


def test_names_match_by_spelling_scientific_name_and_alias(saved):
    classes = [
        PhotoClass(id=1, name="Grey heron", scientific_name="Ardea cinerea"),
        PhotoClass(id=2, name="Northern lapwing", aliases=("peewit", "plover")),
        PhotoClass(id=3, name="Plover"),
    ]
    lines = ["gray herons,,1", "Hejre,Ardea cinerea,2", "Peewit,,3", "plover,,4", "dodo,,5"]
    found = ranges_of(read_range_table(saved("name,latin name,months", *lines)), classes)
    assert [(each.class_id, *each.months) for each in found] == [(1, 1), (1, 2), (2, 3), (3, 4)]
