"""Keeps the given labels in the run, as answers."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from finename.arrays import Floats, unit
from finename.errors import FinenameError
from finename.labelling.class_ids import ClassIds
from finename.labelling.collection import Collection
from finename.labelling.learned.given import GivenLabels
from finename.naming.candidate import CHECKLIST, Candidate
from finename.naming.checklist import ListedName
from finename.naming.describing import describe_name
from finename.naming.lexicon import Lexicon
from finename.progress import Progress
from finename.run.classes import GIVEN, PhotoClass
from finename.run.folder import Run

_MOST_A_CLASS = 20
# A namesake in the lexicon is another thing where it fits the photos this many logits worse than
# the best name does, as the fruit does a cultivar called "Peach".
_NAMESAKE_GAP = 8.0


def store_given(
    run: Run,
    given: GivenLabels,
    photos: Collection,
    lexicon: Lexicon,
    checklist: Sequence[ListedName],
    ids: ClassIds,
    progress: Progress,
) -> None:
    """A photo's label is that of its main subject. Copies that differ give it a soft one."""
    by_row: defaultdict[int, Counter[str]] = defaultdict(Counter)
    subjects, tracks = photos.tracks.subjects, photos.tracks.of_row
    for path, row in photos.main_subjects().items():
        if path in given.shares:
            by_row[row].update(given.shares[path])
    members = defaultdict(list)
    for row, shares in sorted(by_row.items()):
        for name in shares:
            members[name].append(row)
    if len(members) < 2:
        raise FinenameError("Fewer than two classes have a labelled photo that can be read.")
    for name in sorted(set(given.names) - members.keys()):
        progress.note(f'No photo of "{name}" can be read, so that class is left out.')

    known = {each.name: each.id for each in run.fits.classes().values() if each.source == GIVEN}
    classes = {}
    for name in sorted(members):
        mean = photos.vectors(tracks[members[name][:_MOST_A_CLASS]]).mean(axis=0)
        kind = _kind(name, given.aliases.get(name, ()), mean, lexicon, checklist)
        lineage = given.lineages.get(name, kind.lineage)
        spellings = dict.fromkeys((*given.aliases.get(name, ()), kind.name, *kind.aliases))
        classes[name] = PhotoClass(
            id=known.get(name) or ids.id_for(name, lineage),
            name=name,
            scientific_name=kind.scientific_name,
            aliases=tuple(each for each in spellings if each.casefold() != name.casefold()),
            lineage=lineage,
            name_confidence=1.0,
            safe_name=name,
            source=GIVEN,
        )
    run.fits.describe(classes.values())
    run.answers.replace_given(
        {
            subjects[row].digest: {
                classes[name].id: share / shares.total() for name, share in shares.most_common()
            }
            for row, shares in by_row.items()
        }
    )


def _kind(
    name: str,
    aliases: Sequence[str],
    mean: Floats,
    lexicon: Lexicon,
    checklist: Sequence[ListedName],
) -> Candidate:
    """What the checklist or else the lexicon knows of `name`, given its class's `mean` photo."""
    described = [describe_name(each, checklist) for each in (name, *aliases)]
    if listed := [each for each in described if each.branch == CHECKLIST]:
        return listed[0]
    if not (namesakes := lexicon.find(name) or [each for each in described if each.branch]):
        return Candidate(name)
    at_hand, found = lexicon.kinds_at_hand, lexicon.embed(namesakes)
    worded = unit(mean[: at_hand.vectors.shape[1]])
    fits = found.names.texts @ worded
    is_near = (at_hand.names.texts @ worded).max() - fits.max() < _NAMESAKE_GAP
    return namesakes[int(fits.argmax())] if is_near else Candidate(name)
