import json
import re

import numpy as np
import pytest
from scripted_endpoint import ScriptedEndpoint, answer
from toy_runs import toy_run

from finename import FinenameError, Progress
from finename.explain.traits.scoring import traits_by_subject
from finename.explain.traits.sources import TraitTable, asked_traits, differences
from finename.explain.traits.trait import Side, Trait
from finename.labelling.opened import open_run
from finename.run.classes import PhotoClass

WREN = Side(PhotoClass(id=1, name="wren", scientific_name="Troglodytes"), np.arange(3))
ROBIN = Side(PhotoClass(id=2, name="robin"), np.arange(3, 6))
BREAST = {"part": "breast", "first": "a brown breast", "second": "an orange breast"}


def read(tmp_path, text, first=WREN, second=ROBIN):
    (tmp_path / "traits.csv").write_text(text, encoding="utf-8")
    return TraitTable(tmp_path / "traits.csv").traits(first, second)


def test_a_table_gives_the_traits_of_the_pair_with_their_alternatives(tmp_path):
    text = """Species;Field mark;Part;Opposite
        TROGLODYTES;a brown breast;breast;
        Robins;an orange breast;breast;
        wren;Bill Longer than head;;
        rook;a bare face;face;
        ;a cocked tail;tail;a level tail"""
    assert read(tmp_path, text) == [
        Trait("a brown breast", "breast", ("an orange breast",), 1),
        Trait("Bill Longer than head", "", ("Bill shorter than head",), 1),
        Trait("an orange breast", "breast", ("a brown breast",), 2),
        Trait("a cocked tail", "tail", ("a level tail",)),
    ]


def test_a_plain_list_is_tried_on_every_pair(tmp_path):
    assert read(tmp_path, "a crest\nlong legs\n") == [Trait("a crest"), Trait("long legs")]


def test_names_that_differ_only_in_a_sign_keep_their_own_traits(tmp_path):
    sides = (Side(PhotoClass(id=n, name=name), np.arange(3)) for n, name in enumerate(["A", "A-"]))
    assert read(tmp_path, "class,trait\nA-,a dent", *sides) == [Trait("a dent", class_id=1)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("class,trait\n", "no traits"),
        ("class,trait\nwren,\n", "row 2.*the trait is empty"),
        (f"class,trait\nwren,{'very ' * 50}small\n", "row 2.*over 200 characters"),
        ("trait\n" + "".join(f"mark {n}\n" for n in range(301)), "more than 300"),
    ],
    ids=["no rows", "no trait", "too long", "too many"],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(FinenameError, match=cause):
        read(tmp_path, text)


def test_each_built_in_trait_is_listed_once_and_has_an_alternative():
    for traits in traits_by_subject().values():
        assert len({each.text for each in traits}) == len(traits)
        assert all(each.alternatives for each in traits)
        assert not any(re.search(r"\ba [aeiou]|\ban [^aeiou]", each.text) for each in traits)


@pytest.mark.parametrize(
    "reply",
    [
        json.dumps({"differences": [BREAST]}),
        pytest.param('{"first":' + "[" * 5000 + "}" + json.dumps(BREAST), id="too deep"),
        repr([BREAST]).replace("}", ",}"),
        f"Here you are:\n```json\n[{json.dumps(BREAST).replace('first', 'First')}]\n```",
        f'{{"differences": [{json.dumps(BREAST)}, {{"part": "tail", "first": "a co',
        json.dumps([{"first": 1, "second": "x"}, {"first": "Red", "second": "red"}, BREAST]),
    ],
)
def test_only_whole_differences_are_read_from_a_reply(reply):
    assert list(differences(reply)) == [tuple(BREAST.values())]


def test_a_pair_costs_one_call_however_often_and_in_whichever_order_it_is_asked(tmp_path):
    run, found = toy_run(tmp_path).run, []
    with ScriptedEndpoint(answer(json.dumps({"differences": [BREAST]}))) as server:
        for pair in ((WREN, ROBIN), (ROBIN, WREN)):
            with open_run(run, Progress(), device="cpu") as opened:
                found.append(asked_traits(opened, "expert", server.url).traits(*pair))
    (request,) = server.requests
    assert len(request.images) == 2
    assert 'first is "wren"' in request.prompt
    assert found[0] == found[1]
    assert found[0] == [
        Trait("a brown breast", "breast", ("an orange breast",), 1),
        Trait("an orange breast", "breast", ("a brown breast",), 2),
    ]
