import unicodedata

import numpy as np
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from finename.errors import FinenameError
from finename.naming.regions import (
    FAR,
    LOCAL,
    NEARBY,
    UNKNOWN,
    find_region,
    infer_region,
    presence,
    region_in,
    regions_at,
)
from finename.naming.regions.region import FOLDER, all_regions, read_table
from lexicon.ranges import atlas, species
from lexicon.ranges.range_text import read_range

REGIONS = list(all_regions().values())
PATIENT = settings(deadline=None, database=None, max_examples=100)


def code_of(region):
    return region and region.code


@pytest.mark.parametrize(
    ("code", "texts"),
    [
        ("GB", ["UK", "u.k.", "Great Britain", "Scotland", "GBR"]),
        ("US", ["USA", "California", "United States (California)", "Georgia, USA", "US-CA"]),
        ("US", ["Paris, Texas", "Florida", "Hawaii", "New Mexico"]),
        ("NL", ["Holland", " the NETHERLANDS\n", "Gelderland", "nld"]),
        ("NA", ["NA", "na", "NAM"]),
        ("KR", ["South Korea", "Korea, Republic of"]),
        ("CI", ["Ivory Coast", "Côte d\u2019Ivoire", "cote divoire"]),
        ("PA", ["Panamá", "Panama (Barro Colorado Island)", "Panama, Central America"]),
        ("LC", ["St Lucia", "Saint Lucia"]),
        ("TT", ["Trinidad & Tobago"]),
        ("GE", ["Georgia"]),
        ("europe", ["Europe", "Scandinavia"]),
        ("caribbean", ["the Caribbean", "West Indies"]),
    ],
)
def test_everyday_forms_find_their_region(code, texts):
    assert [find_region(text).code for text in texts] == [code] * len(texts)


def test_every_region_is_found_by_its_code_and_its_name():
    assert sum(region.is_country for region in REGIONS) == 250
    for region in REGIONS:
        assert find_region(region.code) == find_region(region.name) == region


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Panma", "nearest (is|are) Panama"),
        ("Nederlands", r"nearest is Netherlands"),
        ("Congo", "could be in Democratic Republic of the Congo or Republic of the Congo"),
        ("Amazonas", "could be in Brazil or Colombia or Peru or Venezuela"),
        ("Fresno, CA", "No region is called 'Fresno, CA'"),
        ("", "give a country's English name"),
    ],
)
def test_an_unknown_or_ambiguous_region_is_explained(text, message):
    with pytest.raises(FinenameError, match=message):
        find_region(text)


@seed(1)
@PATIENT
@given(
    st.sampled_from(REGIONS),
    st.sampled_from([str.upper, str.lower, str.title]),
    st.sampled_from(["NFC", "NFD"]),
    st.sampled_from([" ", "  ", "\u00a0", "\t", "_"]),
)
def test_case_accents_and_spacing_do_not_matter(region, case, form, space):
    text = unicodedata.normalize(form, case(region.name)).replace(" ", space)
    assert find_region(space + text + space) == region


PIECES = st.sampled_from(["in", "of", "the", "birds", "Peru", "US", "Dutch", "(", ",", "-", "and"])


@seed(2)
@PATIENT
@given(st.lists(PIECES | st.text(max_size=8), max_size=8).map(" ".join))
def test_any_text_gives_a_region_or_one_line(text):
    assert region_in(text) in [*REGIONS, None]
    try:
        found = find_region(text).name
    except FinenameError as error:
        found = str(error)
    assert len(found.splitlines()) == 1


@pytest.mark.parametrize(
    ("about", "code"),
    [
        ("birds of Costa Rica", "CR"),
        ("Dutch camera traps", "NL"),
        ("British garden birds", "GB"),
        ("camera traps in the rainforest of panama, 2019", "PA"),
        ("wild turkeys in New Mexico", "US"),
        ("Canada geese in the U.K.", "GB"),
        ("Birds of Turkey", "TR"),
        ("feeder birds, Ohio", "US"),
        ("mammals of northern Papua New Guinea", "PG"),
        ("South African wildlife photos", "ZA"),
        ("our trip to Kenya and Tanzania", "sub-saharan-africa"),
        ("frogs in Panama, Central America", "PA"),
    ],
)
def test_a_place_is_found_in_a_description(about, code):
    assert code_of(region_in(about)) == code


@pytest.mark.parametrize(
    "about",
    [
        *("turkey", "Turkey", "photos of Turkey", "guinea pigs", "Canada geese", "china plates"),
        *("Japanese maples", "Jersey cattle", "Norwegian forest cats", "cedar of Lebanon"),
        *("flocks of Canada geese", "ticks in Guinea pigs", "French fries", "Brazil nut trees"),
        *("Poodle, Chihuahua, Labrador", "birds around us", "plates made in China"),
        *("birds in Georgia", "zoo animals in Germany", "birds of Peru and Japan", "", None),
    ],
)
def test_kinds_and_doubtful_places_give_no_region(about):
    assert region_in(about) is None


@seed(3)
@PATIENT
@given(st.sampled_from(REGIONS), st.sampled_from(["geese", "maples", "cattle", "forest cats"]))
def test_a_place_counts_as_a_place_but_not_in_the_name_of_a_kind(region, kind):
    assert region_in(f"{region.name} {kind}") is None
    assert region_in(f"{kind} in {region.name}") == (None if region.code == "GE" else region)


def test_points_are_looked_up_offline():
    points = {
        (52.08, 5.83): "NL",
        (9.16, -79.84): "PA",
        (-29.5, 28.2): "LS",  # A hole in South Africa.
        (4.9, -52.3): "GF",
        (21.3, -157.8): "US",
        (53.0, 4.6): "NL",  # Just offshore.
        (-17, 180): "FJ",
        (-90, 0): "AQ",
        (30, -45): None,
        (0, 0): None,
        (95, 10): None,
        (None, None): None,
        (float("nan"), 5): None,
    }
    assert [code_of(region) for region in regions_at(points)] == list(points.values())
    assert regions_at([]) == []


@pytest.mark.parametrize(
    ("outer", "inner", "expected"),
    [
        ("Panama", "Panama", True),
        ("North America", "Panama", True),
        ("North America", "Central America", True),
        ("Europe", "Russia", True),
        ("Asia", "Russia", True),
        ("Finland", "Åland", True),
        ("Europe", "France", True),
        ("France", "French Guiana", False),
        ("Panama", "Central America", False),
        ("Europe", "Eurasia", False),
        ("Netherlands", "Belgium", False),
    ],
)
def test_contains(outer, inner, expected):
    assert find_region(outer).contains(find_region(inner)) is expected


@pytest.mark.parametrize(
    ("place", "level", "names"),
    [
        ("NL", LOCAL, ["Cervus elaphus", "cervus elaphus hippelaphus", "Turdus merula"]),
        ("NL", LOCAL, ["Corvus monedula", "Quercus robur L.", "Bombus lapidarius"]),
        ("NL", NEARBY, ["Capra pyrenaica", "Branta canadensis", "Mustela vison"]),
        ("NL", FAR, ["Odocoileus hemionus", "Cardinalis cardinalis", "Bombus impatiens"]),
        ("PA", LOCAL, ["Mazama temama", "Pecari tajacu", "Cebus imitator", "Crax rubra"]),
        ("PA", NEARBY, ["Tapirus terrestris", "Passerina cyanea"]),
        ("PA", FAR, ["Philantomba monticola", "Capreolus capreolus", "Alces alces"]),
        ("ZA", NEARBY, ["Hirundo rustica", "Falco amurensis"]),
        ("UK", NEARBY, ["Sciurus carolinensis", "Muntiacus reevesi"]),
        ("DE", NEARBY, ["Ovis gmelinii", "Ovis orientalis musimon", "Procyon lotor"]),
        ("Europe", LOCAL, ["Capra pyrenaica"]),
        ("Europe", FAR, ["Moschus moschiferus"]),
        ("Hong Kong", LOCAL, ["Macaca mulatta"]),
        ("AU", UNKNOWN, ["Bos taurus", "Canis lupus familiaris", "Felis catus", "Rattus rattus"]),
        ("AU", UNKNOWN, ["Gallus gallus", "Passer domesticus", "Taraxacum officinale"]),
        ("AU", UNKNOWN, [None, "", "Cervus", "Boeing 747"]),
    ],
)
def test_presence_agrees_with_known_ranges(place, level, names):
    assert presence(names, find_region(place)).tolist() == [level] * len(names)


def test_without_a_region_nothing_is_known():
    assert presence(["Cervus elaphus"], None).tolist() == [UNKNOWN]


SAVANNA = ["Loxodonta africana", "Equus quagga", "Aepyceros melampus", "Crocuta crocuta"]
OUTBACK = [
    "Osphranter rufus",
    "Dromaius novaehollandiae",
    "Vombatus ursinus",
    "Dacelo novaeguineae",
]
JUNGLE = ["Dasyprocta punctata", "Cuniculus paca", "Mazama temama", "Nasua narica", "Crax rubra"]
GARDEN = ["Protea cynaroides", "Echinacea purpurea", "Nandina domestica", "Banksia marginata"]


@pytest.mark.parametrize(
    ("names", "code"),
    [
        (SAVANNA, "sub-saharan-africa"),
        ([*OUTBACK, "Felis catus", None], "oceania"),
        ([*JUNGLE, "Philantomba monticola"], "latin-america"),
        (SAVANNA + OUTBACK + JUNGLE, None),
        (GARDEN, None),
        (SAVANNA[:3] * 3, None),
        ([], None),
    ],
)
def test_a_region_is_inferred_only_from_clear_evidence(names, code):
    assert code_of(infer_region(names, np.ones(len(names)))) == code


def test_neither_one_heavy_class_nor_many_light_ones_decide_the_region():
    assert infer_region([*SAVANNA, OUTBACK[0]], [1, 1, 1, 1, 100]) is None
    assert infer_region([*SAVANNA, OUTBACK[0]], [1, 1, 1, 1, 0]).code == "sub-saharan-africa"


def test_range_texts_are_read():
    span = read_range("eastern Mexico to western Ecuador")
    assert {"MX", "NI", "PA", "CO", "EC"} <= span.countries
    assert "BR" not in span.countries
    migrant = read_range("breeds Poland; winters in Zambia|Japan (introduced to New Zealand)")
    assert migrant.countries == {"PL", "JP"}
    assert {"B", "F", "O"} <= migrant.visited
    assert read_range("New Guinea").countries == {"ID", "PG"}
    assert read_range("Brazil, west of the Rio Madeira").countries == {"BR"}


@seed(4)
@PATIENT
@given(st.lists(st.sampled_from(["Peru", "Kenya", "Nepal", "Spain"]), min_size=2, unique=True))
def test_a_winter_range_is_never_read_as_home(countries):
    home, *away = map(find_region, countries)
    found = read_range(f"breeds {home.name}; winters {' and '.join(r.name for r in away)}")
    assert found.countries == {home.code}
    assert all(region.realms <= found.visited for region in away)


@pytest.mark.slow
def test_the_tables_are_what_the_sources_give():
    built = {
        "regions.tsv": atlas.region_rows(),
        "places.tsv": atlas.place_rows(),
        "ranges.tsv": species.range_rows(),
    }
    assert set(built) == {file.name for file in FOLDER.glob("*.tsv")}
    for name, rows in built.items():
        assert read_table(name) == [list(row) for row in rows][1:]
