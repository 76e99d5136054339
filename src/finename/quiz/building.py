"""The `quiz build` job: labelled photos to a frozen quiz, as one stream."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np

from finename.arrays import Floats, Ints
from finename.datasets.labelled import LabelledPhoto, LabelledSet
from finename.errors import FinenameError
from finename.naming.spelling import name_key
from finename.photos.loader import PhotoError
from finename.progress import Progress
from finename.quiz.formats.jpegs import plain_jpegs
from finename.quiz.formats.tsv_writer import check_output, write_quiz
from finename.quiz.questions import LETTERS, RANDOM, QuizQuestion
from finename.quiz.wording import public_name
from finename.quiz.zero_shot import ZeroShot

QUESTION = "What exactly is shown in this photo?"
PAPER_MINER = "laion/CLIP-ViT-L-14-laion2B-s32B-b82K"
_BATCH = 128
_WRONG = len(LETTERS) - 1


@dataclass
class Built:
    """What went into a quiz."""

    classes: int
    miner: str | None
    questions: int = 0
    miner_right: int = 0
    """For how many photos the miner's first choice, of all the classes, is the true one."""
    left_out: dict[str, str] = field(default_factory=dict)
    """Why each file that could not be read has no question."""


@dataclass(frozen=True)
class Building:
    """`miner` is the encoder that chooses the wrong options. With None, they are drawn by chance.

    One seed gives the same photos, order and answer letters under every miner.
    """

    labelled: LabelledSet
    miner: str | None
    progress: Progress
    per_class: int | None = None
    question: str = QUESTION
    seed: int = 0
    device: str = "auto"

    def write(self, output: Path) -> Built:
        check_output(output)
        if not self.question.strip():
            raise FinenameError("--question must not be empty.")
        class_of = self._class_of_each_label()
        built = Built(len(set(class_of.values())), self.miner)
        if built.classes < len(LETTERS):
            raise FinenameError(
                f"A quiz needs at least {len(LETTERS)} classes, and the photos in "
                f"{self.labelled.root} have {built.classes}."
            )
        if not self.labelled.has_names:
            self.progress.note("These labels are codes, which mean nothing to a model.")
        if self.miner is None:
            write_quiz(output, self._questions(class_of, None, built), RANDOM, "", self.seed)
            return built
        with closing(ZeroShot(self.miner, class_of.values(), self.device, self.progress)) as miner:
            name, revision = public_name(miner.checkpoint.model), miner.checkpoint.revision
            write_quiz(output, self._questions(class_of, miner, built), name, revision, self.seed)
        return built

    def _class_of_each_label(self) -> dict[str, str]:
        """Labels that spell one name are one class, so that no two options read the same."""
        first_spelling: dict[str, str] = {}
        class_of = {}
        for label in self.labelled.labels:
            class_of[label] = first_spelling.setdefault(name_key(label) or label, label)
            if class_of[label] != label:
                self.progress.note(f'"{label}" and "{class_of[label]}" are taken as one class.')
        return class_of

    def _questions(
        self, class_of: dict[str, str], miner: ZeroShot | None, built: Built
    ) -> Iterator[tuple[QuizQuestion, bytes]]:
        sampling, ordering, chance = np.random.default_rng(self.seed).spawn(3)
        names = sorted(set(class_of.values()))
        position = {name: at for at, name in enumerate(names)}
        orders = balanced_orders(ordering)
        readable = self._readable(self._sample(class_of, sampling), built)
        while batch := list(islice(readable, _BATCH)):
            photos, jpegs = zip(*batch, strict=True)
            truth = np.array([position[class_of[photo.label]] for photo in photos])
            scores: Floats = (
                miner.cosines(jpegs) if miner else chance.random((len(batch), len(names)))
            )
            built.miner_right += int((scores.argmax(axis=1) == truth).sum()) if miner else 0
            offered = np.column_stack([truth, best_wrong_classes(scores, truth)])
            for (photo, jpeg), classes, order in zip(batch, offered, orders, strict=False):
                options = {
                    letter: names[classes[at]] for letter, at in zip(LETTERS, order, strict=True)
                }
                question = QuizQuestion(
                    str(built.questions),
                    self.question.strip(),
                    options,
                    LETTERS[order.index(0)],
                    aliases=self.labelled.aliases.get(photo.label, ()),
                    file=photo.file,
                )
                yield question, jpeg
                built.questions += 1
        if not built.questions:
            file, cause = next(iter(built.left_out.items()))
            raise FinenameError(
                f"No photo in {self.labelled.root} could be read ({file}: {cause})."
            )

    def _sample(self, class_of: dict[str, str], random: np.random.Generator) -> list[LabelledPhoto]:
        """Shuffled, so that a run which stops early has still asked a fair sample."""
        photos = sorted(self.labelled.photos, key=lambda photo: photo.file)
        seen: Counter[str] = Counter()
        sample = []
        for photo in (photos[at] for at in random.permutation(len(photos))):
            seen[class_of[photo.label]] += 1
            if self.per_class is None or seen[class_of[photo.label]] <= self.per_class:
                sample.append(photo)
        # Again, since the cap leaves the photos of large classes at the front.
        return [sample[at] for at in random.permutation(len(sample))]

    def _readable(
        self, photos: Sequence[LabelledPhoto], built: Built
    ) -> Iterator[tuple[LabelledPhoto, bytes]]:
        with self.progress.task("Writing questions", len(photos)) as advance:
            for photo, jpeg in zip(photos, plain_jpegs(self.labelled.root, photos), strict=True):
                if isinstance(jpeg, PhotoError):
                    built.left_out[photo.file] = str(jpeg)
                else:
                    yield photo, jpeg
                advance(1)


def best_wrong_classes(scores: Floats, truth: Ints) -> Ints:
    """Each photo's four wrong classes with the highest `scores`, which are (photos, classes).

    A tie goes to the first class, as in `argmax`, so the top class is always among the options.
    """
    rows, left = np.arange(len(truth)), scores.copy()
    taken = [truth]
    for _ in range(_WRONG):
        left[rows, taken[-1]] = -np.inf
        taken.append(left.argmax(axis=1))
    return np.stack(taken[1:], axis=1)


def balanced_orders(random: np.random.Generator) -> Iterator[list[int]]:
    """Endless orders of the options, in which 0 stands for the true class.

    It comes once under each letter in every five questions, so a quiz is balanced wherever it ends.
    """
    while True:
        for place in random.permutation(len(LETTERS)).tolist():
            order = (1 + random.permutation(_WRONG)).tolist()
            order.insert(place, 0)
            yield order
