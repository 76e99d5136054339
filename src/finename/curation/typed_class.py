"""A class as people type it: by its id or its name."""

from difflib import get_close_matches

from finename.curation.curator import find_class
from finename.errors import FinenameError
from finename.labelling.standing import Standing
from finename.run.class_book import class_key
from finename.run.classes import PhotoClass


def typed_class(standing: Standing, typed: str) -> PhotoClass:
    """What could mean two classes is refused."""
    book, key = standing.classes, class_key(typed)
    in_use = [book[class_id] for class_id in standing.counts]
    meant = {each.id: each for each in in_use if class_key(each.name) == key}
    if key.isdecimal() and len(key) < 20 and book.resolve(int(key)) in book.living:
        meant[book[int(key)].id] = book[int(key)]
    if len(meant) > 1:
        listed = " or ".join(f'class {each.id} ("{each.name}")' for each in meant.values())
        raise FinenameError(f'"{typed}" could mean {listed}: give its other name or id.')
    if found := next(iter(meant.values()), None) or find_class(book, typed):
        return found
    names = {class_key(each.name): each.name for each in in_use}
    near = get_close_matches(key, names, n=1)
    hint = f'the nearest is "{names[near[0]]}"' if near else "classes.csv lists them"
    raise FinenameError(f'The run has no class "{typed}": {hint}.')
