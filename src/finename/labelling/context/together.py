"""Keeps each burst under one label through a refit, which moves photos one by one."""

from collections import defaultdict

import numpy as np

from finename.labelling.opened import OpenRun
from finename.labelling.standing import Standing
from finename.methods.sequences import pool
from finename.methods.verdicts import Verdicts
from finename.naming.candidate import PLAIN

# An answer is about one frame, and a burst now and then holds two subjects.
_CARRIED = 0.95


def keep_bursts_together(opened: OpenRun, standing: Standing, verdicts: Verdicts) -> None:
    """Changes the unreviewed rows of `verdicts`, whose classes go by id.

    They take the class that people gave to other frames of their burst, and otherwise the verdict
    of its decisive frames. Where people gave its frames different kinds, each stays as it is.
    """
    row_of, members, decisive = opened.photos.row_of, defaultdict(list), {}
    for digest, each in opened.influences.items():
        if each.burst is not None and digest in row_of:
            members[each.burst].append(row_of[digest])
            decisive[each.burst] = each.decisive
    for burst, own in members.items():
        rows = np.array(own)
        is_open = ~standing.is_reviewed[rows]
        deciding = [row_of[digest] for digest in map(str, decisive[burst]) if digest in row_of]
        # That one vague frame is empty says nothing against the frames that show the subject.
        answered = [
            row
            for row in rows[~is_open]
            if not standing.verdicts.unknown[row]
            and (row in deciding or standing.classes[standing.class_ids[row]].source != PLAIN)
        ]
        if len(set(standing.class_ids[answered].tolist())) > 1:
            continue
        source = (
            standing.verdicts[np.array(answered)]
            if answered
            else verdicts[np.array(deciding or own)]
        )
        verdict = pool(source, np.zeros(len(source.unknown))).verdict
        if answered:
            verdict.confidence[:] *= _CARRIED
        verdicts[rows[is_open]] = verdict
