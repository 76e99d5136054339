"""One soft label for each photo, from all that its reviewers said."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from finename.run.answers import Answer, Shares


@dataclass(frozen=True, slots=True)
class Consensus:
    # The likeliest class first. Empty where no reviewer could tell.
    shares: Shares
    answers: Sequence[Answer]

    @property
    def reviewers(self) -> tuple[str, ...]:
        return tuple(answer.reviewer for answer in self.answers)

    @property
    def is_disputed(self) -> bool:
        """Whether no class is among the choices of everyone who chose any."""
        choices = [set(answer.shares) for answer in self.answers if answer.shares]
        return bool(choices) and not set.intersection(*choices)


def consensus(answers: Iterable[Answer]) -> dict[str, Consensus]:
    """By digest. The classes of `answers` must have come through their merges."""
    by_photo = defaultdict(list)
    for answer in answers:
        by_photo[answer.digest].append(answer)
    return {digest: Consensus(_mean(said), said) for digest, said in by_photo.items()}


def _mean(answers: Sequence[Answer]) -> Shares:
    sums: Counter[int] = Counter()
    for answer in answers:
        sums.update(answer.shares)
    return {class_id: share / sums.total() for class_id, share in sums.most_common()}
