"""What a reader should know of a label before looking at the pixels."""

from finename.evidence.case import Case
from finename.labelling.judging import is_name_doubted
from finename.labelling.standing import Standing


def notes_on(case: Case, standing: Standing) -> list[str]:
    own, notes = standing.classes[case.label.class_id], []
    if case.row is not None and (reviewed := standing.reviewed.get(case.row)):
        who = ", ".join(reviewed.reviewers)
        machine = standing.classes[int(standing.machine.classes[case.row, 0])]
        if standing.is_given[case.row]:
            notes.append("This label was given. The model learnt from it, which flatters its lead.")
        elif not reviewed.shares:
            notes.append(f"{who} could not tell its class, so this is the model's best guess.")
        elif machine.id == own.id:
            notes.append(f"This label is from {who}, and the model agrees.")
        else:
            notes.append(f"This label is from {who}. The model said {machine.name}.")
    elif case.label.status == "unknown":
        notes.append("The photo is probably of none of the run's classes. This one is the nearest.")
    if case.subject.is_vacant:
        notes.append(
            "No subject was found in this frame. That decides its label, and not the looks that "
            "are compared here."
        )
    notes += case.grounds.sentences
    if case.subject.photo.frame is not None:
        notes.append(
            f"The picture is the video's frame at {case.subject.photo.frame / 1000:.1f} seconds."
        )
    if case.subject.photo.truncated:
        notes.append("The file is truncated, so part of the picture is missing.")
    if own.is_unnamed:
        notes.append("No name fits this class, which was found by its looks.")
    elif is_name_doubted(own):
        why = f" ({own.doubt})" if own.doubt else ""
        notes.append(f"The class's name is in doubt{why}: it is {own.name_confidence:.0%} sure.")
    return notes
