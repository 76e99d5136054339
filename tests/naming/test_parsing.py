import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from finename.naming.parsing import Naming, Profile, parse_naming, parse_profile
from finename.naming.spelling import normalise

JSON = '{"common_name": "Barn owl", "scientific_name": "Tyto alba"}'
seeded = settings(derandomize=True, deadline=None, max_examples=200)


@pytest.mark.parametrize(
    "reply",
    [
        JSON,
        f"```json\n{JSON}\n```",
        f"Sure! Here it is: {JSON} Anything else?",
        f'{{"result": [{JSON}]}}',
        json.dumps(json.loads(JSON), indent=2),
        "{'commonName': 'Barn owl', 'scientificName': 'Tyto alba',}",
        '{"name": "barn owl (Tyto alba)"}',
        "- **Common name:** Barn owl\n- **Scientific name:** *Tyto alba*",
        "The bird is a **Barn owl** (*Tyto alba*). It hunts at night.",
        "Barn owl (Tyto alba)",
    ],
)
def test_both_names_are_read(reply):
    assert parse_naming(reply) == Naming(("Barn owl",), "Tyto alba", reply)


@pytest.mark.parametrize(
    ("reply", "name"),
    [
        ("beagle", "Beagle"),
        (" A beagle.", "Beagle"),
        ('"Beagle"', "Beagle"),
        ("It is a beagle.", "Beagle"),
        ("It's most likely a beagle, given the ears.", "Beagle"),
        ("The dog is a **Beagle**.", "Beagle"),
        ("This is a photo of a beagle sitting on a lawn.", "Beagle"),
        ("It is not a pug but a beagle.", "Beagle"),
        ("I cannot be sure. It looks like a beagle.", "Beagle"),
        ("Answer: Beagle.", "Beagle"),
        ("Certainly a beagle.", "Beagle"),
        ("Here is a beagle.", "Beagle"),
        ("What a cute dog! It is a beagle.", "Beagle"),
        ("The dog appears to be a St. Bernard. They are large.", "St. Bernard"),
        ("It is a forget-me-not.", "Forget-me-not"),
        ("A-10 Thunderbolt II", "A-10 Thunderbolt II"),
        ('{"common_name": "Bichon Fris\\u00e9", "scientific_name": null}', "Bichon Frisé"),
        ("{'name': 'Queen Anne's lace'}", "Queen Anne's lace"),
        ('{"common_name": "Boeing 737-800", "scientific_name": "N/A"}', "Boeing 737-800"),
    ],
)
def test_one_name_is_read(reply, name):
    assert parse_naming(reply) == Naming((name,), None, reply)


@pytest.mark.parametrize(
    "opener",
    [
        "Sure! ",
        "Sure, ",
        "**Certainly!**\n",
        "Of course\n\n",
        "Absolutely - ",
        "Sure, here is the answer:\n\n",
        "Here's the name: ",
        "Here is the breed of this dog:\n",
        "Okay, let me look.\n",
        "That's a great photo! ",
        "Hello! I'd be happy to help with that. Thanks for asking. ",
    ],
)
def test_a_polite_opener_is_no_name(opener):
    for rest in ("Beagle", "**Beagle**", "This is a Beagle.", "Name: Beagle", "It is:\n\nBeagle"):
        assert parse_naming(opener + rest).names == ("Beagle",), rest
    assert parse_naming(opener.strip(" -")).names == ()
    assert parse_profile(f"{opener}Category: dog").category == "dog"


@pytest.mark.parametrize("name", ["Hi-fi", "Well", "Happy Wren", "Okapi", "Let L-410 Turbolet"])
def test_a_name_that_starts_like_an_opener_is_kept(name):
    assert parse_naming(f"{name}.").names == (name,)


def test_a_list_of_names_keeps_its_order():
    assert parse_naming('{"names": ["Pug", "pugs", "Boxer"]}').names == ("Pug", "Boxer")


def test_a_scientific_name_alone_serves_as_the_name():
    assert parse_naming('{"common_name": "", "scientific_name": "Tyto alba"}').names == (
        "Tyto alba",
    )


@pytest.mark.parametrize(
    "reply",
    [
        "",
        '{"common_name": "", "scientific_name": ""}',
        '{"common_name": null}',
        '{"common_name": "unknown"}',
        '{"error": "It is a blur"}',
        "I'm sorry, I can't help with that.",
        "There is no clear subject.",
        "The photo is too dark.",
        "It is not a **beagle**.",
    ],
)
def test_no_name_is_made_up(reply):
    assert parse_naming(reply) == Naming((), None, reply)


@pytest.mark.parametrize(
    "reply", [JSON, "It is a barn owl. They hunt", "Name: Barn owl\nWhy: face"]
)
def test_a_reply_cut_anywhere_never_gives_half_a_name(reply):
    names = [parse_naming(reply[:end], truncated=True).names for end in range(len(reply) + 1)]
    assert set(names) == {(), ("Barn owl",)}


@pytest.mark.parametrize(
    ("reply", "profile"),
    [
        (
            '{"category": "Bird", "unit": "species", "expert": "An ornithologist"}',
            Profile("bird", "species", "ornithologist"),
        ),
        ("Category: dogs\nUnit: breed", Profile("dog", "breed", None)),
        ('{"category": "car", "unit": "unit", "expert": "car dea', Profile("car", None, None)),
        ("Three photos of a cat.", Profile(None, None, None)),
    ],
)
def test_a_profile_keeps_the_parts_that_were_given(reply, profile):
    assert parse_profile(reply) == profile


@seeded
@given(st.from_regex(r"[A-Z][a-zé]{2,8}([ '-][A-Za-z0-9]{1,8}){0,3}", fullmatch=True))
def test_json_gives_back_the_name_that_it_holds(name):
    names = parse_naming(json.dumps({"common_name": name, "scientific_name": ""})).names
    assert names == tuple(filter(None, [normalise(name)]))


PIECES = [*"{}[]\"':,.\\\n( )", "**", "name", "category", " is a ", "Pug", "Tyto alba", "\\ud800"]


@seeded
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=30).map("".join), st.booleans())
def test_any_reply_gives_only_normalised_names(reply, truncated):
    parse_profile(reply)
    assert all(normalise(name) == name for name in parse_naming(reply, truncated=truncated).names)
