import re
from collections import Counter

import numpy as np
import pytest

from finename.models import defaults
from finename.models.engine import Engine
from finename.naming.checklist import ListedName
from finename.naming.lexicon import Lexicon, vectors
from finename.naming.lexicon.hint import hinted_odds
from finename.naming.list_namers import ChecklistNamer
from finename.naming.parsing import Naming
from finename.naming.resolving import Resolver
from finename.naming.sentences import sentences
from finename.progress import Progress


@pytest.fixture(scope="module")
def lexicon():
    engine = Engine(Progress(), device="cpu")
    checkpoint = engine.checkpoint(defaults.ENCODER)
    encoder = engine.text_encoder(checkpoint)
    assert encoder.logit_scale == pytest.approx(defaults.LOGIT_SCALE)
    return Lexicon(checkpoint, lambda: encoder, Progress())


def test_the_shipped_vectors_are_those_of_the_entries(lexicon):
    texts = (text for entry in lexicon.entries for text in sentences(entry))
    assert vectors.read_fingerprint() == vectors.fingerprint(texts)
    sample = lexicon.kinds_at_hand[np.arange(0, len(lexicon.kinds_at_hand), 1500)]
    fresh = lexicon.embed(list(sample.candidates))
    assert (fresh.vectors * sample.vectors).sum(axis=1).min() > 0.99


def test_there_is_room_for_50_000_names_in_25_megabytes(lexicon):
    assert vectors.FILE.stat().st_size / len(lexicon.entries) * 50_000 < 25e6


def test_no_branch_lists_a_name_twice_or_holds_a_slur(lexicon):
    assert max(Counter((each.branch, each.name) for each in lexicon.entries).values()) == 1
    slur = re.compile(r"\b(kaffir|golliwog|squaw|hottentot|jewfish)\b", re.IGNORECASE)
    assert [each.name for each in lexicon.entries if slur.search(each.name)] == []


@pytest.mark.parametrize(
    ("said", "name"),
    [
        ("Helianthus Annuus", "sunflower"),
        ("Erithacus rubecula", "European Robin"),
        ("flat coated retrievers", "flat-coated retriever"),
        ("Newfoundland", "Newfoundland dog"),
    ],
)
def test_synonyms_spellings_and_latin_names_lead_to_one_kind(lexicon, said, name):
    assert name in [entry.name for entry in lexicon.find(said)]


def test_names_that_look_alike_stay_apart(lexicon):
    norfolk, norwich = (lexicon.find(f"{place} terrier") for place in ("Norfolk", "Norwich"))
    assert norfolk
    assert norwich
    assert not set(norfolk) & set(norwich)
    assert lexicon.find("Norfolc terrier") == []


@pytest.mark.parametrize("group", ["cat", "fox", "zebra", "elephant", "bat", "bird", "sparrow"])
def test_the_word_for_a_group_means_no_stranger_that_shares_it(lexicon, group):
    assert [entry.name for entry in lexicon.find(group) if entry.name != group] == []


def test_a_hint_favours_the_groups_that_it_names(lexicon):
    def favoured(about):
        odds = hinted_odds(lexicon.entries, about)
        return [lexicon.entries[position] for position in np.flatnonzero(odds).tolist()]

    assert {each.branch for each in favoured("weeds in Danish fields")} == {"weeds"}
    assert "Laysan Albatross" in {each.name for each in favoured("Albatrosses, at sea")}
    assert favoured("my holiday") == []


def test_a_checklist_keeps_its_spelling_and_gains_lineages(lexicon):
    listed = [
        ListedName("Rødhals", "Erithacus rubecula", ()),
        ListedName("BEAGLE", None, ()),
        ListedName("widget 7", None, ("W7",)),
    ]
    offered = ChecklistNamer(listed, lexicon, is_closed=True).listed
    robin, beagle, widget = offered.candidates
    assert (robin.name, robin.lineage[0], "European Robin" in robin.aliases) == (
        "Rødhals",
        "bird",
        True,
    )
    assert (beagle.name, beagle.lineage[:2]) == ("BEAGLE", ("mammal", "dog"))
    assert (widget.lineage, widget.aliases) == ((), ("W7",))
    english = lexicon.embed(lexicon.find("European Robin")).vectors[0]
    assert offered.vectors[0] @ english == pytest.approx(1, abs=1e-3)


def test_said_names_join_the_kind_they_mean_and_new_ones_stay_apart(lexicon):
    robin = ListedName("Robin", "Erithacus rubecula", ())
    listed = ChecklistNamer([robin], lexicon, is_closed=True).listed
    resolver, photo = Resolver(listed, lexicon), np.zeros(768)

    def resolved(name, latin=None):
        return resolver.resolve(Naming((name,), latin), photo, ("mammal", "dog"))

    assert resolved("Erithacus Rubecula") == [0]
    first, second = (
        resolved(name, "Canis familiaris") for name in ("Fooish hound", "Barish hound")
    )
    assert first != second
    assert resolved("fooish hounds") == first
    added = resolver.vocabulary.candidates[first[0]]
    assert (added.source, added.lineage) == ("lmm", ("mammal", "dog"))
