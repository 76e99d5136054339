"""The filters, and the names and taxa that an export states."""

import pytest
from as_a_user import table

from finename.export.taxa import taxon_at
from finename.naming.describing import describe_name
from finename.photos.xmp import added_keywords
from finename.run.classes import PhotoClass


def kind(latin, safe_levels=None, **fields):
    """The lexicon's kind. With `safe_levels`, only so many levels of its lineage are sure."""
    lineage = describe_name(latin).lineage
    fields |= {"scientific_name": latin, "lineage": lineage}
    if safe_levels is None:
        return fields
    return fields | {"name_confidence": 0.035, "safe_name": ("", *lineage)[safe_levels]}


def keywords(export, file):
    return added_keywords((export.out / f"{file}.xmp").read_bytes())


def rows(export, *options, format_="csv"):
    export(format_, *options).succeeded()
    return table(export.out)


def files(export, *options):
    return {row["file"] for row in rows(export, *options)}


def test_a_doubtful_name_is_stated_nowhere(export_of):
    export = export_of(
        {"fly agaric": kind("Amanita muscaria", 4), "bracken": kind("Pteridium aquilinum", 0)}
    )
    export("xmp").succeeded()
    assert keywords(export, "0000.jpg") == ["Amanita mushroom", "Amanita"]
    assert keywords(export, "0002.jpg") == []
    written = "".join(path.read_text(encoding="utf-8") for path in export.out.iterdir())
    assert not any(word in written for word in ("agaric", "muscaria", "bracken"))

    export.out = export.out / "gbif.csv"
    genus, _, nothing, _ = rows(export, format_="darwin-core")
    ranks = ("scientificName", "taxonRank", "kingdom", "order", "family")
    assert [genus[r] for r in ranks] == ["Amanita", "genus", "Fungi", "Agaricales", "Amanitaceae"]
    assert not any(nothing[rank] for rank in ranks)


@pytest.mark.parametrize(
    ("name", "depth", "taxon"),
    [
        ("Atlantic Puffin", 1, ("Aves", "class")),
        ("Atlantic Puffin", 2, ("Charadriiformes", "order")),
        ("Atlantic Puffin", 3, ("Alcidae", "family")),
        ("Atlantic Puffin", 4, ("Fratercula", "genus")),
        ("Atlantic Puffin", 5, ("Fratercula arctica", "species")),
        ("Arctic wolf", 5, ("Canis lupus arctos", "subspecies")),
        ("Danaus plexippus", 2, ("Lepidoptera", "order")),
        ("rose", 4, ("Rosa", "genus")),
        ("Border collie", 2, ("Canis lupus familiaris", "subspecies")),
        ("sunflower rust", 3, ("Plantae", "kingdom")),
    ],
)
def test_each_level_of_a_lineage_has_its_taxon(name, depth, taxon):
    found = describe_name(name)
    own = PhotoClass(id=1, name=name, scientific_name=found.scientific_name, lineage=found.lineage)
    assert taxon_at(own, depth)[:2] == taxon


@pytest.mark.parametrize(
    ("latin", "rank"),
    [
        ("Russula sp.", "genus"),
        ("Anatidae", "family"),
        ("Amanita muscaria (L.) Lam.", "species"),
        ("Amanita muscaria var. guessowii", "variety"),
        ("Mentha x piperita", "species"),
        ("Nosuchgenus", None),
    ],
)
def test_a_checklists_latin_shows_its_rank(latin, rank):
    assert taxon_at(PhotoClass(id=1, name="mine", scientific_name=latin), 1).rank == rank


def test_a_spanish_checklist_gives_no_english(export_of, tmp_path):
    names = tmp_path / "lista.csv"
    names.write_text(
        "Nombre común,Nombre científico\nFrailecillo atlántico,Fratercula arctica\n"
        "Matamoscas,Amanita muscaria\nÁlcidos,Alcidae\nHongos,Fungi\n",
        encoding="utf-8",
    )
    described = {
        "Frailecillo atlántico": kind("Fratercula arctica", source="checklist"),
        "Matamoscas": kind("Amanita muscaria", 1, source="checklist"),
    }
    export = export_of(described, names=names)
    export("xmp").succeeded()
    assert keywords(export, "0000.jpg") == ["Frailecillo atlántico", "Fratercula arctica"]
    path = "finename|Aves|Charadriiformes|Álcidos|Fratercula|Frailecillo atlántico"
    assert path in (export.out / "0000.jpg.xmp").read_text(encoding="utf-8")
    assert keywords(export, "0002.jpg") == ["Hongos", "Fungi"]
    export.out = export.out / "gbif.csv"
    written = rows(export, format_="darwin-core")[::2]
    assert [row["vernacularName"] for row in written] == ["Frailecillo atlántico", "Hongos"]


def test_min_confidence_is_of_the_class_and_status_also_of_the_name(export_of):
    export = export_of({"puffin": kind("Fratercula arctica", 1), "wren": {}})
    assert "--status ok" in export("csv", "--min-confidence", 0.7).succeeded().err
    assert len(table(export.out)) == 4
    assert files(export, "--status", "ok") == {"0002.jpg", "0003.jpg"}
    assert files(export, "--within", "Alcidae") == {"0000.jpg", "0001.jpg"}
    assert "2 unsure" in export("csv", "--status", "ok", "--within", "puffin").refusal()


def test_a_search_and_the_best_shots_choose_among_what_other_filters_leave(export):
    assert files(export, "--like", "0012.jpg", "--top", 10) == {f"00{n}.jpg" for n in range(12, 22)}
    found = rows(export, "--like", "0012.jpg", "--top", 3, "--within", "jay")
    assert [row["label"] for row in found] == ["jay"] * 3
    best = {row["label"]: row["file"] for row in rows(export, "--best", 1)}
    assert len(best) == len(table(export.out)) == 5
    export.answer("0003.jpg", "wren")
    assert files(export, "--best", 1, "--reviewed-only") == {"0003.jpg"}

    export.out = export.out.with_name("sidecars")
    export("xmp", "--mark-best", 1, "--within", "rook").succeeded()
    marked = [f"00{n}.jpg" for n in range(22, 30) if "best shot" in keywords(export, f"00{n}.jpg")]
    assert marked == [best["rook"]]


def test_a_given_date_and_place_serve_only_the_photos_without(export):
    own = {"taken_at": "2023-01-02T03:04:05", "latitude": 1.0, "longitude": 2.0}
    export.save(export.record("0000.jpg")._replace(**own))
    given = ("--date", "2024-05-01/2024-05-09", "--place", "-33.5, 151", "--recorded-by", "Ann")
    first, second, *_ = rows(export, *given, format_="darwin-core")
    terms = ("eventDate", "decimalLatitude", "informationWithheld", "recordedBy")
    assert [first[t] for t in terms] == [own["taken_at"], "", "coordinates withheld", "Ann"]
    assert [second[t] for t in terms] == ["2024-05-01/2024-05-09", "-33.500000", "", "Ann"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--date", "03/04/2024"), "first or second"),
        (("--date", "2024-06/2024-05"), "ends before"),
        (("--date", ""), "not a date"),
        (("--place", "Epping Forest"), "not a latitude"),
        (("--place", "95, 10"), "does not exist"),
        (("--search", " "), "no words"),
        (("--like", "nothing.jpg"), "nothing.jpg"),
        (("--within", "terriers"), "no class or group"),
        (("--top", 3), "--search"),
        (("--best", 0), "from 1"),
    ],
)
def test_a_bad_option_names_its_cause_and_writes_nothing(export, options, cause):
    assert cause in export("darwin-core", *options).refusal()
    assert not export.out.exists()
