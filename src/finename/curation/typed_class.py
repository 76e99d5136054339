"""A class that the run has, as people type it: by its id or its name."""

from difflib import get_close_matches

from finename.curation.class_names import ClassNames
from finename.errors import FinenameError
from finename.labelling.standing import Standing
from finename.run.class_book import class_key
from finename.run.classes import PhotoClass


def typed_class(standing: Standing, typed: str) -> PhotoClass:
    """What could mean two classes is refused."""
    book, key = standing.classes, class_key(typed)
    names = ClassNames(book, standing.counts)
    in_use = [book[class_id] for class_id in standing.counts]
    meant = {each.id: each for each in in_use if class_key(each.name) == key}
    if key.isdecimal() and len(key) < 20 and book.resolve(int(key)) in book.living:
        meant[book[int(key)].id] = book[int(key)]
    found = names.find(typed)
    classes = list(meant.values()) or ([found] if found else names.ever_called(typed))
    if len(classes) > 1:
        listed = " or ".join(f'class {each.id} ("{each.name}")' for each in classes)
        raise FinenameError(f'"{typed}" could mean {listed}: give its other name or id.')
    if classes:
        return classes[0]
    spelt = {class_key(each.name): each.name for each in in_use}
    near = get_close_matches(key, spelt, n=1)
    hint = f'the nearest is "{spelt[near[0]]}"' if near else "classes.csv lists them"
    raise FinenameError(f'The run has no class "{typed}": {hint}.')
