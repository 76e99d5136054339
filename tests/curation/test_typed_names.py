"""Which class a typed name leads to, and what a new one is given."""

import shutil
from contextlib import closing

import pytest
from toy_runs import toy_run

from finename import FinenameError
from finename.curation.curator import Curator
from finename.run.classes import PhotoClass
from finename.run.folder import Run

NAMES = ["Anna's Hummingbird", "Red-winged Blackbird", "Grey Heron", "Rüppell's Vulture", "grade A"]
IDS = range(1, len(NAMES) + 1)


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return toy_run(tmp_path_factory.mktemp("toy"), dict.fromkeys(NAMES, 2))


@pytest.fixture
def run(toy, tmp_path):
    with closing(Run(shutil.copytree(toy.run, tmp_path / "run"))) as run:
        yield run


@pytest.fixture
def ann(run):
    return Curator(run, "Ann")


def with_checklist(run, text):
    (path := run.folder.with_name("list.csv")).write_text(text, encoding="utf-8")
    run.fits.keep_settings(run.fits.latest().settings | {"names": str(path)})
    return path


@pytest.mark.parametrize(
    ("typed", "class_id"),
    [
        ("Anna\N{RIGHT SINGLE QUOTATION MARK}s Hummingbird", 1),
        ("annas humming bird", 1),
        ("Anna\N{ACUTE ACCENT}s hummingbirds", 1),
        ("Red winged Blackbird", 2),
        ("red\N{EN DASH}winged\N{NO-BREAK SPACE}blackbird.", 2),
        ("GRAY HERON\N{ZERO WIDTH SPACE}", 3),
        ("Ruppells vulture", 4),
    ],
)
def test_another_spelling_makes_no_class(ann, typed, class_id):
    assert ann.class_named(typed).id == class_id


def test_names_that_differ_on_purpose_stay_apart(ann):
    names = ["grade A", "grade A-", "grade A+", "milk 1.5", "milk 15", "dưa", "dừa"]

    assert [ann.class_named(name).name for name in names] == names


def test_the_twins_of_a_stored_run_stay_two_and_each_keeps_its_name(run, ann):
    twin = run.answers.add_class(PhotoClass(id=0, name="Gray heron", source="reviewer"))

    ann.rename(3, "Grey Heron", [*IDS, twin.id])

    assert [ann.class_named(name).id for name in ("grey heron", "gray heron")] == [3, twin.id]


def test_a_name_of_the_checklist_keeps_what_the_list_says_of_it(run, ann):
    with_checklist(run, "name,latin,aliases\nSnadderand,Mareca strepera,SNAD\nTrollet,Ficta x,")

    ann.rename(5, "trollet", IDS)
    female, duck = ann.class_named("Snadderand (female)"), ann.class_named("snad")

    assert run.class_book()[5].scientific_name == "Ficta x"
    assert (duck.name, duck.scientific_name) == ("Snadderand", "Mareca strepera")
    assert (female.scientific_name, female.lineage) == (duck.scientific_name, duck.lineage)
    assert duck.lineage[:2] == ("bird", "waterfowl")
    assert ann.class_named("Mareca strepera") == duck != female


def test_what_the_checklist_tells_apart_stays_apart_while_it_is_there(run, ann):
    path = with_checklist(run, "Glass\nGlasses\nCup")
    assert ann.class_named("glass") != ann.class_named("glasses")

    path.unlink()
    assert ann.class_named("cup") == ann.class_named("cups")


def test_a_name_that_was_wrong_is_free_for_its_own_kind(ann):
    ann.rename(1, "Costa's Hummingbird", IDS)
    ann.rename(2, "not a subject", IDS)
    ann.rename(3, "Gråhegre", IDS)

    assert [ann.class_named(name).id in IDS for name in NAMES[:3]] == [False, False, True]


def test_two_renames_at_once_to_one_name_merge_nothing(run, ann, monkeypatch):
    def record_after_another(*action, **how):
        with closing(Run(run.folder)) as other:
            Curator(other, "Bo").rename(2, "Blackie", IDS)
        return record(*action, **how)

    record = run.answers.record
    monkeypatch.setattr(run.answers, "record", record_after_another)

    with pytest.raises(FinenameError, match="merge the two"):
        ann.rename(1, "Blackie", IDS)
    assert list(run.class_book().living) == list(IDS)


def test_a_rename_does_not_swallow_a_class_that_was_answered_meanwhile(run, ann):
    ann.label([run.files.present()[0].digest], [ann.class_named("Blackie").id], "chosen")

    with pytest.raises(FinenameError, match="merge the two"):
        ann.rename(1, "Blackie", IDS)


def test_an_undo_does_not_merge_a_class_with_the_one_that_took_its_name(run, ann):
    action = ann.rename(3, "Hegre", IDS)
    Curator(run, "Bo").rename(4, "Grey Heron", IDS)

    with pytest.raises(FinenameError, match="rename that first"):
        ann.undo(action)
