"""What the default method makes of photos whose vectors are those of the lexicon's own names."""

import numpy as np
import pytest
from as_a_user import Watcher

from finename import Progress
from finename.arrays import unit
from finename.context.region import Locality
from finename.labelling.fitters.class_ids import ClassIds
from finename.labelling.fitters.default.method import DefaultFitter
from finename.labelling.fitters.fit import InMemory
from finename.labelling.fitters.listed_groups import in_listed_words
from finename.labelling.labels.judging import judge
from finename.models import defaults
from finename.models.engine import Engine
from finename.naming.checklist import ListedName
from finename.naming.lexicon import Lexicon
from finename.naming.namers.from_lists import LexiconNamer
from finename.naming.regions import find_region


@pytest.fixture(scope="module")
def lexicon():
    engine = Engine(Progress(), device="cpu")
    return Lexicon.of(engine.checkpoint(defaults.ENCODER), engine, Progress())


def fitted(lexicon, *kinds, region=None, strength=0.6, progress=None):
    """Each of `kinds` has eight photos, which lie between the scientific names that it lists."""
    random, at_hand, looks = np.random.default_rng(0), lexicon.kinds_at_hand, []
    for names in kinds:
        texts = at_hand.vectors[[each.scientific_name in names for each in at_hand.candidates]]
        worded = strength * unit(texts.mean(axis=0)) + 0.002 * random.standard_normal((8, 768))
        shapes = unit(unit(random.standard_normal(384)) + 0.02 * random.standard_normal((8, 384)))
        looks.append(np.hstack([worded, shapes]).astype(np.float32))
    locality, progress = Locality((find_region(region),) if region else ()), progress or Progress()
    namer = LexiconNamer(lexicon, None, progress)
    method = DefaultFitter(namer, lexicon, ClassIds(), progress, locality=locality)
    fit = method.fit(InMemory(np.vstack(looks)))
    own = [fit.classes[place] for place in fit.verdicts.classes[::8, 0]]
    return own, list(judge(fit.verdicts, fit.classes))[::8]


@pytest.mark.parametrize(
    ("region", "local"), [("Netherlands", "Castor fiber"), ("Canada", "Castor canadensis")]
)
def test_the_region_decides_between_look_alikes(lexicon, region, local):
    (beaver,), _ = fitted(lexicon, ["Castor fiber", "Castor canadensis"], region=region)

    assert beaver.scientific_name == local


@pytest.mark.parametrize(("region", "status"), [("Australia", "ok"), ("Panama", "unsure")])
def test_a_far_species_keeps_its_name_and_is_never_ok(lexicon, region, status):
    (koala, _), (label, _) = fitted(
        lexicon, ["Phascolarctos cinereus"], ["Ornithorhynchus anatinus"], region=region
    )

    assert koala.name.lower() == "koala"
    assert label.status == status
    assert (koala.doubt == "far from its known range") == (status == "unsure")


def test_the_surest_classes_give_the_region(lexicon):
    watcher = Watcher()
    kinds = ["Phascolarctos cinereus", "Ornithorhynchus anatinus", "Sarcophilus harrisii"]
    kinds += ["Dacelo novaeguineae", "Dromaius novaehollandiae"]

    fitted(lexicon, *([each] for each in kinds), progress=watcher)

    assert "live in Oceania" in " ".join(watcher.notes)


def test_a_class_that_a_whole_genus_fits_is_doubted_and_safely_named(lexicon):
    genus = [c.scientific_name for c in lexicon.entries if "Bombus " in (c.scientific_name or "")]

    (bees, _), (label, other) = fitted(lexicon, genus, ["Phascolarctos cinereus"], strength=0.25)

    assert bees.doubt == "may hold several kinds"
    assert label.status == "unsure"
    assert label.confidence < other.confidence
    assert label.safe_name in bees.lineage


def test_groups_take_the_words_of_the_checklist(lexicon):
    (fox,), _ = fitted(lexicon, ["Vulpes vulpes"])
    checklist = [ListedName("Hunde", "Canidae", ()), ListedName("Füchse", "Vulpes sp.", ())]

    (reworded,) = in_listed_words([fox], checklist)

    assert reworded.lineage == (*fox.lineage[:2], "Hunde", "Füchse")
