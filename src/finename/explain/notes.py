"""Sentences on all that bears on a label besides the picture: people, bursts, context and names."""

from collections.abc import Iterator

from finename.explain.case import Case
from finename.explain.summary import percent
from finename.labelling.labels.current import CurrentLabels
from finename.labelling.labels.judging import is_name_doubted
from finename.naming.candidate import PLAIN
from finename.run.classes import GIVEN, REVIEWER, PhotoClass


def notes_on(case: Case, current: CurrentLabels, rival: int) -> list[str]:
    return [
        *_on_who_decided(case, current),
        *_on_the_picture(case),
        *_on_a_name(current.classes[case.label.class_id]),
        *_on_a_name(current.classes[rival]),
    ]


def _on_who_decided(case: Case, current: CurrentLabels) -> Iterator[str]:
    own, context = current.classes[case.label.class_id], case.context_notes
    if case.row is not None:
        answers = agreed.answers if (agreed := current.reviewed.get(case.row)) else ()
        chose = [each.reviewer for each in answers if own.id in each.shares]
        differed = [e.reviewer for e in answers if e.shares and own.id not in e.shares]
        undecided = [each.reviewer for each in answers if not each.shares]
        machine = current.classes[int(current.machine.classes[case.row, 0])]
        if any(each.drawn == "given" and own.id in each.shares for each in answers):
            yield "This label was given. The model learnt from it, which flatters any lead."
        elif chose:
            verdict = "agrees" if machine.id == own.id else f"said {machine.name}"
            if current.machine.unknown[case.row]:
                verdict = "had no class for it"
            yield f"This label is from {', '.join(chose)}. The model {verdict}."
        if differed:
            yield f"{', '.join(differed)} chose another class."
        if undecided:
            yield f"{', '.join(undecided)} could not tell its class."
        if chose:
            return
        fitted = current.classes[int(current.weighing.verdicts.classes[case.row, 0])]
        if fitted.id != own.id:
            yield f"Answers about other photos changed this label from {fitted.name}."
            return
    if case.subject.is_vacant and own.is_nothing:
        yield "The label rests on the search for a subject, and not on the looks compared here."
    yield from context.sentences


def _on_the_picture(case: Case) -> Iterator[str]:
    subject = case.subject
    if subject.is_vacant:
        yield "No subject was found in this frame, so the picture is the whole frame."
    if subject.box:
        yield "The picture is one subject and its surroundings, cut from the frame."
    if subject.photo.frame is not None:
        yield f"The picture is from the video's frame at {subject.photo.frame / 1000:.1f} seconds."
    if subject.photo.truncated:
        yield "The file is truncated, so part of the picture is missing."


def _on_a_name(each: PhotoClass) -> Iterator[str]:
    if each.is_unnamed:
        yield f"No name fits the class {each.name}, which was found by its looks."
    elif each.name_confidence is not None and each.source not in (REVIEWER, GIVEN, PLAIN):
        doubt = f". That name is in doubt{f' ({each.doubt})' if each.doubt else ''}"
        yield (
            f"The model is {percent(each.name_confidence)} sure that {each.name} is the right name "
            f"for its class{doubt if is_name_doubted(each) else ''}."
        )
