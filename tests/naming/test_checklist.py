import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from finename.errors import FinenameError
from finename.naming.checklist import ListedName, read_checklist

NAMES = ["Gull, Herring", "Cooper's hawk", "Mōlī"]
quick = settings(
    derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


@pytest.fixture
def read(tmp_path):
    def write_and_read(text):
        (tmp_path / "names.txt").write_bytes(text.encode())
        return read_checklist(tmp_path / "names.txt")

    return write_and_read


@pytest.mark.parametrize(
    "text",
    [
        "Gull, Herring\nCooper's hawk\nMōlī",
        "\ufeff Gull,  Herring \r\nCooper's\xa0hawk\r\n\r\nMōlī\r\nCOOPER'S HAWK\r\n",
        '"Gull, Herring",,\nCooper\'s hawk,,\n,,\nMōlī,,\n',
        "```text\nGull, Herring\nCooper's hawk\nCooper\u2019s hawk\nMōlī\n```\n",
        "sep=,\n# Seen in May\nGull, Herring\nCooper's hawk\nMo\u0304li\u0304\n",
        "name\nGull, Herring\nCooper's hawk\nMōlī\n",
        "My birds\nName\nGull, Herring\nCooper's hawk\nMōlī\n",
        "My birds\n\nSpecies\nGull, Herring\nCooper's hawk\nMōlī\n",
        "class;Common Name\nAves;Gull, Herring\nAves;Cooper's hawk\nAves;Mōlī\n",
        "- Gull, Herring\n- Cooper's hawk\n- Mōlī\n",
        "**Birds:**\n\n* Gull, Herring\n* **Cooper's hawk**\n---\nOthers:\n* Mōlī\n",
        "Species\n1. Gull, Herring\n2) Cooper's hawk\n10.\tMōlī\n",
        "# Birds\n- [x] Gull, Herring\n- [ ] Cooper's hawk\n\u2022\tMōlī\n",
        "Nombre común\nGull, Herring\nCooper's hawk\nMōlī\n",
        "Breeds\nGull, Herring\nCooper's hawk\nMōlī\n",
        "Gull, Herring\nCooper's hawk\n\n# Species\nMōlī\n",
        "| Name |\n|---|\n| Gull, Herring |\n| Cooper's hawk |\n| Mōlī |\n",
        "Here it is.\n\n# | Name\n--:|:--\n1 | Gull, Herring\n2 | Cooper's hawk\n3 | **Mōlī**",
        'name,id\n# gulls\n"Gull, Herring",1\n# hawks, and so on,\nCooper\'s hawk,2\nMōlī,3\n',
        "id\tlabel\n1\tGull, Herring\n2\tCooper's hawk\n3\tMōlī\n",
        json.dumps(NAMES),
        json.dumps({"region": "Hawaii", "birds": NAMES}, indent=2),
        json.dumps({"id2label": dict(enumerate(NAMES))}),
        json.dumps([{"id": 1, "commonName": name} for name in NAMES], indent=2),
        "\n".join(json.dumps({"name": name}) for name in NAMES),
        repr(NAMES),
        "// Seen in May\n" + json.dumps(NAMES),
        # As TextEdit and WordPad save a list, and Word a table.
        "{\\rtf1\\ansi\\ansicpg1252{\\fonttbl\\f0 Helvetica;}\n\\f0\\fs24 Gull, Herring\\\n"
        "Cooper's hawk\\\nM\\uc0\\u333 l\\u299 }",
        r"{\rtf1\ansi Gull, Herring\par \b Cooper's hawk\b0\par M\u333?l\u299?\par}" + "\r\n\0",
        r"{\rtf1 id\cell name\cell\row 1\cell Gull, Herring\cell\row 2\cell Cooper's hawk\cell\row"
        r" 3\cell M\u333?l\u299?\cell\row}",
    ],
)
def test_lists_and_tables_give_the_names_as_spelled(read, text):
    assert read(text) == [ListedName(name, None, ()) for name in NAMES]


def test_quotation_marks_within_a_name_are_kept(read):
    names = ['"Peace" rose', '12" pan', 'Rosa "Iceberg"']
    assert [listed.name for listed in read('"Peace" rose\n12" pan\n"Rosa ""Iceberg"""')] == names


def test_a_hash_starts_a_comment_only_before_a_space(read):
    assert [listed.name for listed in read("## Stationery\n#2 pencil\n")] == ["#2 pencil"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("name\nGull, Herring\nBolt, M6, zinc\n", ["Gull, Herring", "Bolt, M6, zinc"]),
        ('"Gull, Herring"\n"1. FC Köln"\n', ["Gull, Herring", "1. FC Köln"]),
        ("name\nGull species\n\nWren\nRobin\n", ["Gull species", "Wren", "Robin"]),
        ("- Label\n- 1.5 V battery\n", ["Label", "1.5 V battery"]),
    ],
)
def test_a_header_quotes_or_bullets_settle_what_is_an_entry(read, text, names):
    assert [listed.name for listed in read(text)] == names


def test_a_markdown_table_has_columns(read):
    text = "| Name | Latin | Aliases |\n| --- | --- | --- |\n| Magpie | *Pica pica* | pie \\| mag |"
    assert read(text) == [ListedName("Magpie", "Pica pica", ("pie", "mag"))]


def test_scientific_names_and_aliases(read):
    assert read(
        "name,Latin name,aliases\n"
        'Herring gull,Larus argentatus,"Gull, Herring; seagull|herring gull"\n'
        'Wren,NA,"jenny wren, winter wren"\n'
        ",Bombus muscorum,-\n"
        "wren,Troglodytes troglodytes,Jenny Wren;stag\n"
    ) == [
        ListedName("Herring gull", "Larus argentatus", ("Gull, Herring", "seagull")),
        ListedName("Wren", "Troglodytes troglodytes", ("jenny wren", "winter wren", "stag")),
        ListedName("Bombus muscorum", "Bombus muscorum", ()),
    ]


SPARROW, STORK = "Passer domesticus", "Ciconia ciconia"


@pytest.mark.parametrize(
    "text",
    [
        "Nombre científico;Nombre común\n{0};Gorrión\n{1};Cigüeña blanca",
        "Aves de Doñana;;\n\nFamilia;Nombre;Especie\nPasseridae;Gorrión;{0}\n;Cigüeña blanca;{1}",
        "Nr.,Deutscher Name,Wissenschaftlicher Name\n1,Gorrión,{0}\n2,Cigüeña blanca,{1}",
        "Nom latin\tMilieu\tNom français\n{0}\tville\tGorrión\n{1}\tmarais\tCigüeña blanca",
        "Tudományos név;Magyar név\n{0};Gorrión\n{1};Cigüeña blanca",
        "Informe anual,\nAutor,Ana\nNombre científico,Nombre\n{0},Gorrión\n{1},Cigüeña blanca",
        "和名,学名\nGorrión,{0}\nCigüeña blanca,{1}",
        "Name;Art\nGorrión;{0}\nCigüeña blanca;{1}",
        "Gorrión,{0}\nCigüeña blanca,{1}",
    ],
)
def test_a_column_of_binomials_is_known_in_any_language(read, text):
    assert read(text.format(SPARROW, STORK)) == [
        ListedName("Gorrión", SPARROW, ()),
        ListedName("Cigüeña blanca", STORK, ()),
    ]


@pytest.mark.parametrize(
    "text", ["Nombre científico\n{0}\n{1}", "Especie;Hábitat\n{0};pueblos\n{1};marismas"]
)
def test_binomials_are_the_names_where_no_column_is_headed_as_names(read, text):
    assert read(text.format(SPARROW, STORK)) == [ListedName(n, n, ()) for n in (SPARROW, STORK)]


@pytest.mark.parametrize("header", ["", "Dansk navn,Latinsk navn\n"])
def test_a_row_for_a_family_is_an_entry_and_no_header(read, header):
    listed = read(f"{header}Ænder,Anatidae\nGråspurv,{SPARROW}")
    assert listed == [ListedName("Ænder", "Anatidae", ()), ListedName("Gråspurv", SPARROW, ())]


def test_two_plain_words_are_no_binomial(read):
    text = "name,Spanish,group\nDove,Paloma bravia,Land birds\nHeron,Garza real,Sacred ibis"
    assert read(text) == [ListedName("Dove", None, ()), ListedName("Heron", None, ())]


def test_scientific_names_alone_are_the_names(read):
    assert read("scientificName\nPica pica\n") == [ListedName("Pica pica", "Pica pica", ())]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no names"),
        ("name,aliases\n,\n", "no names"),
        ("name,aliases\n,seagull\n", "row 2: the name is empty"),
        ("species,label\nWren,A\n", 'row 1: both "species" and "label"'),
        ("bird,count\nWren,2\n", "row 1: this looks like several columns"),
        ("Wren, Robin, Magpie\n", "row 1: this looks like several columns; put one name on each"),
        ("name\nWren, Robin\n", "row 2: this looks like several columns"),
        ("Birds\nWren, Robin, Magpie\n", "row 2: this looks like several columns"),
        ("Art, Antall\nSkjære, 2\n", 'row 1: .* calls one column "name"'),
        ('["Wren", "Robin"', "this is not valid JSON"),
        ('{"Wren": 1, "Robin": 2}', "this JSON is not a list of text"),
        ('[{"bird": "Wren"}]', 'no header row with "name"'),
        ("<?xml version='1.0'?><names/>", "a web page or XML"),
        ("Wren | Troglodytes\nMagpie | Pica\n", "row 1: this looks like several columns"),
        ("| Art |\n|---|\n| Skjære |\n", 'no header row with "name"'),
        ("| Name |\n|---|\n| Wren |\n\nAnything else?\n", "row 5: this line is outside the table"),
        ("Birds\n- Wren\n- Robin\n", "row 1: only some lines have a bullet or a number"),
        ("Ajax\nRoma\n1. FC Köln\n", "row 3: only some lines have a bullet or a number"),
        ("Dog breeds\nPug\nBeagle\n", 'row 1: "Dog breeds" could be a title or an entry'),
        ("Seen in May\n\nWren\nRobin\n", 'row 1: "Seen in May" could be a title or an entry'),
        ("Wren\nRobin\nMagpie\tPica pica\n", "row 3: a tab starts a second column"),
        ('Wren\n"Robin\nMagpie\n', "row 2: a quotation mark is not closed"),
        ("Wren\n\x1b[32mRobin\x1b[0m\n", r"row 2: .* invisible character U\+001B"),
        ("name,aliases\nWren,jenny\x92s wren\n", r"row 2: .* invisible character U\+0092"),
        ("Bottle\nLabel\nCap\n", 'row 2: "Label" could be a header or an entry'),
        ("Product\nLabel\nCap\n", 'row 2: "Label" could be a header or an entry'),
        ("Bottle\nLabel, small\nCap\n", 'row 2: "Label, small" could be a header or an entry'),
        ("name,latin\nRobin,Erithacus\nrobin,Turdus\n", "row 3: .* both Erithacus and Turdus"),
    ],
)
def test_an_empty_or_ambiguous_list_is_refused(read, text, message):
    with pytest.raises(FinenameError, match=message):
        read(text)


word = st.text("xyzé鳥'", min_size=1, max_size=5)
name = st.builds(str.join, st.sampled_from([" ", ", ", "-"]), st.lists(word, min_size=1))


@quick
@given(names=st.lists(name, min_size=1, max_size=8), newline=st.sampled_from(["\n", "\r\n"]))
def test_a_list_is_read_back_without_repeats(read, names, newline):
    text = newline.join(["name", "Wren", *names])
    assert [listed.name for listed in read(text)] == ["Wren", *dict.fromkeys(names)]


@quick
@given(pieces=st.lists(st.sampled_from(["name", "aliases", "latin", "Wren", *',;\t\n" |'])))
def test_any_text_gives_distinct_tidy_names_or_a_clear_error(read, pieces):
    try:
        names = [listed.name for listed in read("".join(pieces))]
    except FinenameError:
        return
    assert len(set(names)) == len(names) > 0
    assert all(name and name == name.strip() for name in names)


@pytest.mark.parametrize(
    "title", ["Species", "Labels;;", "Product", "Names,,", "Scientific name", "Species, May 2024"]
)
@pytest.mark.parametrize(
    "table",
    [
        "name\nWren\nRobin\n",
        "Common name\nWren\nRobin\n",
        "count,name\n2,Wren\n1,Robin\n",
        "id;label;site\n1;Wren;wood\n2;Robin;park\n",
        "id, species, site\n1, Wren, wood\n2, Robin, park\n",
    ],
)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_title_that_is_also_a_heading_changes_nothing(read, title, gap, table):
    assert read(title + gap + table) == [ListedName(name, None, ()) for name in ("Wren", "Robin")]


@pytest.mark.parametrize(
    "text",
    [
        "name\nLabel\nCap\nProduct\n",
        "product,price\nLabel,1\nCap,2\nProduct,3\n",
        "class,id\nLabel,1\nCap,2\nProduct,3\n",
    ],
)
def test_an_entry_that_is_also_a_heading_stays_an_entry(read, text):
    assert [listed.name for listed in read(text)] == ["Label", "Cap", "Product"]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("scientificName,class\nPica pica,Aves\n", "Pica pica"),
        ("category,class,scientific_name\nLC,Aves,Pica pica\n", "Pica pica"),
        ("class,canonicalName\nAves,Pica pica\n", "Pica pica"),
        ("scientificName,className,genusName,speciesName\nPica pica,AVES,Pica,pica\n", "Pica pica"),
        ("scientificName,class,genus,vernacularName\nPica pica,Aves,Pica,Magpie\n", "Magpie"),
        ("scientific_name,category,main_common_name\nPica pica,LC,Magpie\n", "Magpie"),
        ("class,species,latin\nAves,Magpie,Pica pica\n", "Magpie"),
    ],
)
def test_a_rank_or_a_red_list_status_is_not_the_name(read, text, shown):
    assert read(text) == [ListedName(shown, "Pica pica", ())]
