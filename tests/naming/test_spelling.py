import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from finename.naming.spelling import distinct, name_key, normalise


@pytest.mark.parametrize(
    "name",
    [
        *("Hibiscus", "Iris", "Cosmos", "Canterbury bells", "Queen Anne's lace", "Forget-me-not"),
        *("Bouvier des Flandres", "Great Pyrenees", "Pekinese", "St. Bernard", "Bichon Frisé"),
        *("Lexus", "Lexus IS 250", "BMW M3", "Boeing 737-800", "Mercedes-Benz S-Class", "911"),
        *("Ram C/V", "iPhone 6s", "Galaxy S8+", "FIAT", "A-10 Thunderbolt II", "Chanel No. 5"),
        *("Rosa 'Dreamfire'", "Carex sp.", "Crane (bird)", "Nothing Phone 2", "柴犬", "कमल"),
    ],
)
def test_a_name_is_not_damaged(name):
    assert normalise(name) == name


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("  laysan \u00a0albatross.\n", "Laysan albatross"),
        ('- **"Beagle".**', "Beagle"),
        ("\u201cBeagle\u201d", "Beagle"),
        ("golden_retriever", "Golden retriever"),
        ("GOLDEN RETRIEVER", "Golden Retriever"),
        ("Calla Lilies", "Calla Lily"),
        ("Border collies", "Border collie"),
        ("Frise\u0301", "Frisé"),
        ("柴犬。", "柴犬"),
    ],
)
def test_a_name_is_tidied(text, name):
    assert normalise(text) == name


@pytest.mark.parametrize(
    "text",
    [
        *("", " ** ", "...", "unknown", "Unknown species", "N/A", "None.", "No clear subject"),
        *("I cannot identify this", "Sorry, no idea", "The dog is a beagle", "It's a beagle"),
        *(
            '{"name": "Pug"}',
            "<name>",
            "Pug\nBeagle",
            "Pug\x00",
            "\ud800a",
            "word " * 13,
            "a" * 101,
        ),
    ],
)
def test_a_malformed_string_is_no_name(text):
    assert normalise(text) is None


@pytest.mark.parametrize(
    "spellings",
    [
        ("Black-eyed Susan", "black eyed susans", "BLACK\u2013EYED  SUSAN"),
        ("Bull Mastiff", "Bullmastiff"),
        ("Queen Anne's lace", "Queen Anne\u2019s Lace", "queen annes lace"),
        ("Colt's foot", "Coltsfoot"),
        ("Bichon Frisé", "bichon frise"),
        ("Grey heron", "Gray Herons"),
        ("St. Bernard", "Saint Bernard"),
        ("Black & tan coonhound", "Black-and-tan coonhound"),
        ("Bird of paradise", "Birds-of-paradise"),
        ("Galaxy S8+", "Galaxy S8 Plus"),
        ("Boeing 737-800", "Boeing 737 800"),
        ("Audi TT RS", "Audi TTRS"),
        *[("lily", "lilies"), ("collie", "collies"), ("corgi", "corgis"), ("iris", "irises")],
        *[("crocus", "crocuses"), ("grouse", "grouses"), ("finch", "finches"), ("fox", "foxes")],
        *[("albatross", "albatrosses"), ("tomato", "tomatoes"), ("goose", "geese")],
        *[("cactus", "cacti"), ("sweet pea", "sweetpeas"), ("aloe", "aloes"), ("emu", "emus")],
    ],
)
def test_spellings_of_one_name_share_a_key(spellings):
    assert len(set(map(name_key, spellings))) == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [
        *[("Audi A4", "Audi A6"), ("Mercedes CL", "Mercedes CLS"), ("Audi TT", "Audi TTS")],
        *[("Galaxy S8", "Galaxy S8+"), ("737-800", "737-900"), ("iPhone 6", "iPhone 6s")],
        *[("Porsche Cayman", "Porsche Cayman S"), ("Milk 1.5%", "Milk 15%"), ("Pine", "Pin")],
        *[("柴犬", "秋田犬"), ("カキ", "カギ"), ("कमल", "कमाल"), ("Bass", "Bas")],
    ],
)
def test_different_kinds_have_different_keys(one, other):
    assert name_key(one) != name_key(other)


def test_distinct_keeps_the_first_spelling_in_order():
    names = ["grey heron", "unknown", "Pug", "Gray Herons", "**pug**", "Beagle"]
    assert distinct(names) == ["Grey heron", "Pug", "Beagle"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text(max_size=30) | st.text("aA sS.*_'\"-#é1", max_size=12))
def test_normalising_twice_changes_nothing(text):
    name_key(text)
    if (name := normalise(text)) is not None:
        assert normalise(name) == name
