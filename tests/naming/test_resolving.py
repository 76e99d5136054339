"""What a reply's Latin name decides, with the real lexicon and no encoder."""

from pathlib import Path

import numpy as np
import pytest

from finename.models import defaults
from finename.models.hub import Checkpoint
from finename.naming.candidate import CHECKLIST, Candidate
from finename.naming.lexicon import Lexicon
from finename.naming.namers.resolving import Resolver
from finename.naming.parsing import Naming
from finename.naming.vocabulary import Vocabulary
from finename.progress import Progress

PHOTO = np.zeros(768)


@pytest.fixture(scope="module")
def lexicon():
    shipped = Checkpoint(defaults.ENCODER, Path(), defaults.REVISIONS[defaults.ENCODER])
    return Lexicon(shipped, pytest.fail, Progress())


@pytest.fixture(scope="module")
def resolver(lexicon):
    return Resolver(lexicon.kinds_at_hand, lexicon)


def listing(*names):
    candidates = [Candidate(name, latin, branch=CHECKLIST) for name, latin in names]
    return Vocabulary(candidates, np.zeros((len(names), 768), dtype=np.float32), 1.0)


@pytest.mark.parametrize(
    ("name", "latin", "lineage", "meant"),
    [
        ("Blaumeise", "Cyanistes caeruleus", ("bird", "tit"), "Eurasian Blue Tit"),
        ("Painter cat", "Puma concolor", ("mammal", "wild cat"), "cougar"),
        ("Momiji", "Acer palmatum", ("plant", "tree"), "Japanese maple"),
        ("Kiwi", "Actinidia deliciosa", (), "Chinese gooseberry"),
        ("Beagle", "Canis familiaris", ("mammal", "dog"), "beagle"),
    ],
)
def test_a_latin_name_finds_the_species(lexicon, resolver, name, latin, lineage, meant):
    (position,) = resolver.resolve(Naming((name,), latin), PHOTO, lineage)
    assert lexicon.kinds_at_hand.candidates[position].name == meant


@pytest.mark.parametrize(
    ("name", "latin", "lineage"),
    [
        ("Fooish hound", "Canis familiaris", ()),
        ("Barish hound", "Canis lupus", ("mammal", "dog")),
        ("Fooish bantam", "Gallus gallus", ("bird", "chicken")),
        ("Fooish Japanese maple", "Acer palmatum", ("plant", "tree")),
        ("Fooish briar", "Rosa", ("plant", "flower")),
    ],
)
def test_a_breed_or_cultivar_is_not_merged_into_its_species(
    lexicon, resolver, name, latin, lineage
):
    (position,) = resolver.resolve(Naming((name,), latin), PHOTO, lineage)
    assert position >= len(lexicon.kinds_at_hand)


def test_a_latin_name_finds_a_listed_kind_unless_several_share_it(lexicon):
    listed = listing(("Blåmejse", "Cyanistes caeruleus"), ("Red", "Foo bar"), ("Tall", "Foo bar"))
    resolver = Resolver(listed, lexicon)
    assert resolver.resolve(Naming(("Blaumeise",), "Cyanistes caeruleus"), PHOTO, ()) == [0]
    assert resolver.resolve(Naming(("Fooish dwarf",), "Foo bar"), PHOTO, ()) == [3]


def test_a_species_outside_the_vocabulary_is_added_once(lexicon):
    resolver = Resolver(listing(("Widget", None)), lexicon)
    namings = [Naming(("Blaumeise",), "Cyanistes caeruleus"), Naming(("Eurasian Blue Tit",))]
    assert [resolver.resolve(naming, PHOTO, ()) for naming in namings] == [[1], [1]]
