import re
import zlib
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from finename.models import defaults
from finename.models.engine import Engine
from finename.naming.candidate import Candidate
from finename.naming.checklist import ListedName
from finename.naming.lexicon import Lexicon, lexicon_index, vectors
from finename.naming.lexicon.index import NameIndex
from finename.naming.namers.from_lists import ChecklistNamer, hinted_odds
from finename.naming.namers.resolving import Resolver
from finename.naming.parsing import Naming
from finename.naming.sentences import embed_names, sentence
from finename.naming.spelling import name_key
from finename.progress import Progress
from lexicon import tables
from lexicon.wordnet import SLUR


@pytest.fixture(scope="module")
def encoder():
    engine = Engine(Progress(), device="cpu")
    return engine.text_encoder(engine.checkpoint(defaults.ENCODER))


@pytest.fixture(scope="module")
def lexicon(encoder):
    assert encoder.logit_scale == pytest.approx(defaults.LOGIT_SCALE)
    return Lexicon(encoder.checkpoint, lambda: encoder, Progress())


@pytest.mark.slow
def test_the_shipped_vectors_are_those_of_the_entries(encoder, lexicon):
    assert vectors.read_fingerprint() == vectors.fingerprint(map(sentence, lexicon.entries))
    sample = lexicon.kinds_at_hand[np.arange(0, len(lexicon.kinds_at_hand), 1500)]
    fresh = embed_names(encoder, sample.candidates, Progress())
    assert (fresh * sample.vectors).sum(axis=1).min() > 0.99


def test_a_checklist_of_known_names_needs_no_model(encoder, lexicon):
    def no_model():
        raise AssertionError("the text model was asked for")

    typed = ["BEAGLE", "Erithacus rubecula", "red tailed hawk", "Amanita muscaria"]
    listed = [ListedName(name, None, ()) for name in typed]
    without = Lexicon(encoder.checkpoint, no_model, Progress())

    offered = ChecklistNamer(listed, without, is_closed=True).listed

    assert [each.name for each in offered.candidates] == typed
    fresh = embed_names(encoder, [lexicon.find(name)[0] for name in typed], Progress())
    assert (fresh * offered.vectors).sum(axis=1).min() > 0.99


def test_another_name_for_a_kind_and_its_namesake_keep_their_own_words(lexicon):
    rows = [("red squirrel", None), ("Fly Agaric", "Amanita persicina")]
    listed = [ListedName(name, latin, ()) for name, latin in rows]
    own = ChecklistNamer(listed, lexicon, is_closed=True).listed.vectors
    stored = lexicon.embed([lexicon.find(name)[0] for name, _ in rows]).vectors
    assert (own * stored).sum(axis=1).max() < 0.99


def test_the_lexicon_leaves_room_in_a_wheel_of_60_megabytes():
    files = [path for path in vectors.FILE.parent.iterdir() if path.is_file()]
    assert sum(len(zlib.compress(path.read_bytes(), 1)) for path in files) < 45e6


@pytest.mark.slow
def test_the_stored_index_is_that_of_the_entries(lexicon):
    made = NameIndex(lexicon.entries)
    names = [name for entry in lexicon.entries[::7] for name in entry.spellings]
    for name in (*names, "", "no such kind", "\udcff"):
        assert lexicon_index().find(name) == made.find(name)


def test_punctuation_makes_no_difference_to_a_vector(lexicon):
    names = ("Swainson's Red-tailed Hawk (adult).", "swainsons red tailed hawk adult")
    first, second = lexicon.embed(list(map(Candidate, names))).vectors
    assert first @ second == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("fly agaric", "a photo of a fly agaric Amanita muscaria"),
        ("English oak", "a photo of a English oak Quercus robur"),
        ("Laysan Albatross", "a photo of a Laysan Albatross bird"),
        ("ocelot", "a photo of a ocelot"),
        ("wheat plant", "a photo of a wheat plant"),
    ],
)
def test_only_plants_and_fungi_are_said_in_latin_too(lexicon, name, said):
    assert sentence(lexicon.find(name)[0]) == said


def species_of(lexicon):
    """Without food and crops, which share their Latin with the wild plant."""
    return [e for e in lexicon.entries if e.groups and len((e.scientific_name or "").split()) == 2]


def test_every_living_mammal_and_bird_is_known_by_both_its_names(lexicon):
    mammals = [row for row in tables.rows("mammals_mdd") if row["extinct"] == "0"]
    birds = [row for row in tables.rows("birds_avilist") if row["iucn"] != "EX"]
    for row in (*mammals, *birds):
        if (latin := row["scientific_name"]) != "Homo sapiens":
            assert latin in [each.scientific_name for each in lexicon.find(latin)]
            assert lexicon.find(row["common_name"]) or SLUR.search(row["common_name"])


def test_no_species_is_there_twice(lexicon):
    counts = Counter((each.lineage[0], each.scientific_name) for each in species_of(lexicon))
    assert [species for species, count in counts.items() if count > 1] == []


def test_no_alias_is_the_own_name_of_another_species(lexicon):
    species = species_of(lexicon)
    own = {(e.lineage[0], name_key(name)) for e in species for name in (e.name, e.scientific_name)}
    assert [a for e in species for a in e.aliases if (e.lineage[0], name_key(a)) in own] == []
    assert [each.scientific_name for each in lexicon.find("Sedge Wren")] == [
        "Cistothorus stellaris"
    ]


def test_no_order_is_called_as_one_of_its_families_is(lexicon):
    steps = {step for each in lexicon.entries for step in pairwise(each.lineage)}
    assert [above for above, below in steps if below == f"{above} family"] == []


def test_a_lineage_runs_through_order_family_and_genus(lexicon):
    (marmot,) = lexicon.find("Marmota marmota")
    assert marmot.lineage == ("mammal", "rodent", "squirrel", "marmot")
    # "Cat" means the breeds.
    assert lexicon.find("lion")[0].lineage[:3] == ("mammal", "carnivore", "wild cat")
    assert lexicon.find("Danaus plexippus")[0].lineage[:2] == ("insect", "butterfly")


def test_priors_follow_observations_and_zoo_animals_do_not_sink(lexicon):
    def prior(name):
        return lexicon.find(name)[0].prior

    assert prior("Mallard") > prior("Smew") > prior("Brazilian Merganser")
    assert min(map(prior, ("giant panda", "tiger", "goldfish", "llama", "petunia"))) > 0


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
        ("Common Raven", "Northern Raven"),
        ("European Starling", "Common Starling"),
        ("Bison bison", "American bison"),
        ("jackdaw", "Western Jackdaw"),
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
    gulls = {each.name for each in favoured("gulls")}
    assert "Ring-billed Gull" in gulls
    assert "Arctic Tern" not in gulls
    assert "Dasyprocta punctata" in {each.scientific_name for each in favoured("rodents")}
    assert "Quercus kelloggii" in {each.scientific_name for each in favoured("oaks")}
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


def test_unlisted_plants_weigh_no_more_than_unlisted_fungi_for_being_more(lexicon):
    namer = ChecklistNamer([ListedName("daisy", None, ())], lexicon, is_closed=True)
    weights = Counter()
    for each in namer.offer(np.zeros((1, 768))).candidates:
        weights[each.branch] += np.exp(each.prior)
    assert weights["wild plants"] == pytest.approx(weights["fungi"])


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
