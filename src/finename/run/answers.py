"""What people have said of a run's subjects and classes. None of it is ever changed or deleted."""

import json
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from finename.errors import FinenameError
from finename.run.classes import FIRST_REVIEWERS_ID, PhotoClass, class_from_json

# How a photo came before the person. Only a spot check's are a fair sample.
Drawn = Literal["chosen", "queue", "spot check", "imported", "given"]
# By class id, and summing to 1. Empty where the person could not tell.
Shares = Mapping[int, float]

# Stands for the reviewer of the labels that `learn` was given.
GIVER = "given labels"

NOT_UNDONE = "actions.id NOT IN (SELECT undoes FROM actions WHERE undoes IS NOT NULL)"
# The same as it was at the action `:until`, whatever has been done or undone since.
_IN_FORCE_THEN = (
    "actions.id <= :until AND actions.id NOT IN "
    "(SELECT undoes FROM actions WHERE undoes IS NOT NULL AND id <= :until)"
)
_NOW = 2**62


class Answer(NamedTuple):
    digest: str
    shares: Shares
    reviewer: str
    drawn: Drawn
    made_at: str
    action: int


class Action(NamedTuple):
    number: int
    # An undo has that of the action which it `undoes`.
    drawn: Drawn
    undoes: int | None
    # The digests that it answers for in a spot check.
    checked: list[str]


class ClassEdit(NamedTuple):
    """A class's new `description`, or that it is one with `other_id`, or is apart from it."""

    kind: Literal["describe", "merge", "apart"]
    class_id: int
    other_id: int | None = None
    description: PhotoClass | None = None


class Answers:
    """An action is one thing that a person did, and is stored and undone as a whole."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def record(
        self,
        reviewer: str,
        drawn: Drawn,
        labels: Mapping[str, Shares],
        edits: Sequence[ClassEdit] = (),
        along: Callable[[int], None] = lambda action: None,
    ) -> int:
        """Store an action durably, and give its number. `labels` are by the subject's digest.

        `along` stores, in the same transaction, what the labels need to be there first.
        """
        with self._connection as database:
            action = self._add_action(reviewer, drawn, None)
            along(action)
            self._add_labels(action, labels)
            database.executemany(
                "INSERT INTO class_edits VALUES (?, ?, ?, ?, ?)",
                (
                    (action, *edit[:3], edit.description and json.dumps(asdict(edit.description)))
                    for edit in edits
                ),
            )
        return action

    def record_each(self, drawn: Drawn, labels: Mapping[str, Mapping[str, Shares]]) -> None:
        """An action for each reviewer, by whose name `labels` are. All are stored, or none."""
        with self._connection:
            for reviewer, theirs in labels.items():
                self._add_labels(self._add_action(reviewer, drawn, None), theirs)

    def replace_given(self, labels: Mapping[str, Shares]) -> None:
        """The labels that a run learns from, in place of any that it was given before."""
        with self._connection as database:
            earlier = (
                f"SELECT id FROM actions WHERE drawn = 'given' AND undoes IS NULL AND {NOT_UNDONE}"
            )
            for (action,) in database.execute(earlier).fetchall():
                self._add_action(GIVER, "given", action)
            # Their boxes are stored only later, with the fit that these labels lead to.
            database.executemany(
                "INSERT OR IGNORE INTO subjects (digest) VALUES (?)", [(each,) for each in labels]
            )
            self._add_labels(self._add_action(GIVER, "given", None), labels)

    def undo(self, reviewer: str, action: int) -> None:
        """Withdraw one of the reviewer's own actions, and no other. Twice is the same as once."""
        row = self._connection.execute(
            "SELECT drawn FROM actions WHERE id = ? AND reviewer = ? AND undoes IS NULL",
            (action, reviewer),
        ).fetchone()
        if row is None:
            raise FinenameError(f"{reviewer} has no action {action} to undo.")
        with self._connection:
            self._add_action(reviewer, row[0], action)

    def add_class(self, description: PhotoClass) -> PhotoClass:
        """Give it an id from a range of its own, since a fit may be giving out others meanwhile."""
        with self._connection as database:
            database.execute("BEGIN IMMEDIATE")
            highest = database.execute("SELECT coalesce(max(id), 0) FROM classes").fetchone()[0]
            added = replace(description, id=max(highest + 1, FIRST_REVIEWERS_ID))
            database.execute(
                "INSERT INTO classes VALUES (?, ?)", (added.id, json.dumps(asdict(added)))
            )
        return added

    def in_force(
        self,
        *,
        drawn: Drawn | None = None,
        after: int = 0,
        until: int = _NOW,
        about: Sequence[str] | None = None,
    ) -> list[Answer]:
        """Each reviewer's last word on each subject, the oldest first, as of the action `until`.

        `drawn`, `after` and `about` leave out what was said in other ways, up to that action, or
        of other digests.
        """
        which_check = "SELECT count(*) FROM spot_checks WHERE after_action < actions.id"
        rows = self._connection.execute(
            "SELECT digest, shares, reviewer, drawn, made_at, max(actions.id) "
            f"FROM answers JOIN actions ON action_id = actions.id WHERE {_IN_FORCE_THEN} "
            "AND drawn = coalesce(:drawn, drawn) AND actions.id > :after "
            "AND (:about = 'null' OR digest IN (SELECT value FROM json_each(:about))) "
            f"GROUP BY digest, reviewer, CASE drawn WHEN 'spot check' THEN ({which_check}) END "
            "ORDER BY 6, 1",
            {"drawn": drawn, "after": after, "until": until, "about": json.dumps(about)},
        )
        last: dict[tuple[str, str], Answer] = {}
        for row in rows.fetchall():
            answer = Answer(row[0], dict(json.loads(row[1])), *row[2:])
            key = answer.digest, answer.reviewer
            # A spot check hides what was said before it, so "cannot tell" takes none of that back.
            if answer.shares or answer.drawn != "spot check" or key not in last:
                last.pop(key, None)
                last[key] = answer
        said = list(last.values())
        # A correction replaces a given label, and is no second opinion beside it.
        corrected = {each.digest for each in said if each.drawn != "given" and each.shares}
        return [each for each in said if each.drawn != "given" or each.digest not in corrected]

    def edits(self, *, without: int = 0, until: int = _NOW) -> list[ClassEdit]:
        """Those in force as of the action `until`, the oldest first, but for those of `without`."""
        rows = self._connection.execute(
            "SELECT kind, class_id, other_id, description FROM class_edits "
            f"JOIN actions ON action_id = actions.id WHERE {_IN_FORCE_THEN} "
            "AND actions.id != :without ORDER BY class_edits.rowid",
            {"without": without, "until": until},
        )
        return [
            ClassEdit(kind, own, other, described and class_from_json(json.loads(described)))
            for kind, own, other, described in rows.fetchall()
        ]

    def actions(self, after: int, until: int) -> list[Action]:
        """All that was done between the two, undone or not, the oldest first."""
        rows = self._connection.execute(
            "SELECT id, drawn, undoes, CASE drawn WHEN 'spot check' THEN "
            "(SELECT json_group_array(digest) FROM answers WHERE action_id = id) ELSE '[]' END "
            "FROM actions WHERE id > ? AND id <= ? ORDER BY id",
            (after, until),
        )
        return [Action._make((*row[:3], json.loads(row[3]))) for row in rows.fetchall()]

    def reviewers(self) -> list[str]:
        """Everyone who has ever acted, the earliest first."""
        query = "SELECT reviewer FROM actions GROUP BY reviewer ORDER BY min(id)"
        return [row[0] for row in self._connection.execute(query).fetchall()]

    def last_action(self) -> int:
        """0 where there is none. It grows with every action and every undo."""
        return self._highest("1")

    def last_correction(self, learnt_to: int = 0) -> int:
        """The same, of the actions that call for a refit.

        A spot check's do not, as the refit would outdate the labels that it measures, unless
        they undo an action up to `learnt_to`, which a refit has learnt from.
        """
        unlearns = f"drawn = 'spot check' AND undoes <= {learnt_to:d}"
        return self._highest(f"drawn NOT IN ('spot check', 'given') OR {unlearns}")

    def _highest(self, condition: str) -> int:
        query = f"SELECT coalesce(max(id), 0) FROM actions WHERE {condition}"
        return int(self._connection.execute(query).fetchone()[0])

    def _add_labels(self, action: int, labels: Mapping[str, Shares]) -> None:
        self._connection.executemany(
            "INSERT INTO answers VALUES (?, ?, ?)",
            ((action, digest, json.dumps([*said.items()])) for digest, said in labels.items()),
        )

    def _add_action(self, reviewer: str, drawn: Drawn, undoes: int | None) -> int:
        made_at = datetime.now(UTC).isoformat(timespec="seconds")
        added = self._connection.execute(
            "INSERT OR IGNORE INTO actions VALUES (NULL, ?, ?, ?, ?)",
            (reviewer, made_at, drawn, undoes),
        )
        return added.lastrowid or 0
