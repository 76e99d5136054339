"""Reads which option a reply chose. Where a reply could mean two, or none, it chose none."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from finename.naming.spelling import name_key

_MARKUP = re.compile(r"[*`$#\"\u201c\u201d{}⟦⟧]|\\(?:boxed|text\w*)|</\w+>")
_WORD = re.compile(r"[^\W_]+")

# The patterns below read a reply in which each option's name has become its letter in brackets.
_NAME = r"⟦([A-Z])⟧"
_KIND = r"(?i: (?:cat|kitten|dog|puppy|bird|flower|plant|tree|car|breed|species))?"
# A letter or a name counts only where its phrase ends: not in "A Bengal", nor in "Rose mallow".
_END = (
    r"(?=[ \t]*(?:$|\n|[^\w\s?'\u2019⟦-]|- )| (?i:because|since|as|with|which|in|on|based|due"
    r"|given|\w+ing|is (?:the )?(?:correct|right|best|answer))\b)"
)
_LETTER = r"(?i:(?:option|choice|letter) )?[(\[']?\b([A-Z])\b[)\]']?"
_PICK = (
    rf"(?:(?i:(?:an?|the) )?{_NAME}{_KIND}(?: ?\({_LETTER})?"
    rf"|{_LETTER}(?:[ .,:(\u2013\u2014-]+(?i:(?:an?|the) )?{_NAME}{_KIND})?){_END}"
)
_SURELY = (
    r"(?i:(?:(?:clear|certain|definite|like|probab|obvious|actual)ly|most|therefore|thus),? )*"
)
_BE = (
    r"(?: is|['\u2019]s| (?:would|must|should|(?:appears|seems) to) be| looks like| shows| depicts)"
)

_BARE_LETTER = re.compile(r"(?i)(?:(?:answer|option)\W+(?:is\W+)?)?\W*([a-z])[^\w?]*")
_STATED = [
    re.compile(rf"(?i:\b(?:answer|option|choice)(?:{_BE}\b ?:?| ?[:=>]))\s*{_SURELY}{_PICK}"),
    re.compile(
        rf"(?i:\bI(?: would| will|['\u2019]d|['\u2019]ll)? (?:choose|pick|select|go with) ){_PICK}"
    ),
    re.compile(rf"{_PICK} is (?:the )?(?:correct|right|best|answer)\b"),
]
_OPENING = re.compile(rf"(?m)^[ \t>-]*{_SURELY}{_PICK}")
_LISTED = re.compile(rf"\b([A-Z])[.):] ?{_NAME}")
_IDENTIFIED = re.compile(
    rf"(?i:\b(?:it|th(?:is|at)(?: \w+)?|the \w+){_BE} ){_SURELY}"
    rf"(?i:an? (?:photo|image|picture) of )?{_PICK}"
)
_DOUBT_BEFORE = re.compile(
    r"(?i)(?:\b(?:not|never|cannot|if|whether|unless|wrong|incorrect|unlikely)\b|n['\u2019]t\b)"
    r"(?:(?! but )[^.!?\n,;])*$"
)
_DOUBT_AFTER = re.compile(
    rf"[ ,(]*(?i:(?:(?:or|and)\b|[/&,]) ?(?:maybe |perhaps |possibly )?)(?:{_PICK}|[A-Z]\b(?! \w))"
    rf"|[ .,:(-]*(?:{_NAME}[ ,:(-]*)?(?i:(?:is )?(?:wrong|incorrect)\b|is not\b|no[.,\n])"
)


def exact_choice(reply: str, options: Mapping[str, str]) -> str | None:
    """The paper's rule: the stripped reply is the letter."""
    return reply.strip() if reply.strip() in options else None


def lenient_choice(
    reply: str, options: Mapping[str, str], *, truncated: bool = False
) -> str | None:
    """The letter of the option that `reply` chose, by letter or by name.

    A stated answer ("the answer is B") comes first. Without one, every way in which the reply
    points to an option must agree. An option that is merely mentioned is never chosen.
    """
    if letter := exact_choice(reply, options):
        return letter
    text = _MARKUP.sub("", reply).strip()
    if truncated:  # Its last word may be half of one, as "B" is of "Bengal", so it is spoilt.
        text += "zz"
    text = _with_names_marked(text, options)
    if bare := _BARE_LETTER.fullmatch(text):
        return bare[1].upper() if bare[1].upper() in options else None

    last_word = re.split(r"(?i)\bfinal (?=answer)", text)[-1]
    picks = {pick for pattern in _STATED for pick in _picks(pattern, last_word)}
    if not picks:
        first_line = text.partition("\n")[0].strip(" .()")
        picks = {first_line} if first_line in options else set(_unstated_picks(text, truncated))
    return picks.pop() if len(picks) == 1 and picks <= options.keys() else None


def _unstated_picks(text: str, truncated: bool) -> Iterator[str]:
    openings = list(_picks(_OPENING, text))
    yield from openings
    if not truncated:  # Reasoning that was cut off may have been about to turn.
        yield from _picks(_IDENTIFIED, text)
    if openings:  # A reply that lists the options opens with the first, and has not chosen it.
        yield from (letter for listed in _LISTED.findall(text) for letter in listed)


def _picks(pattern: re.Pattern[str], text: str) -> Iterator[str]:
    """The letters that `pattern` finds, where no words around them take it back."""
    for found in pattern.finditer(text):
        clause = text[max(0, found.start() - 200) : found.start()]
        if not (_DOUBT_BEFORE.search(clause) or _DOUBT_AFTER.match(text, found.end())):
            yield from filter(None, found.groups())


def _with_names_marked(text: str, options: Mapping[str, str]) -> str:
    """The longest name wins, so that an English Cocker Spaniel is not a Cocker Spaniel."""
    letters = defaultdict(list)
    for letter, name in options.items():
        if len(name) > 1 or not name.isalpha():  # Or the article in "a cat" would be a name.
            letters[name_key(name)].append(letter)
    longest = 2 + max(len(_WORD.findall(name)) for name in options.values())
    words = list(_WORD.finditer(text))
    marked, done = "", 0
    for at, first in enumerate(words):
        if first.start() < done:
            continue
        for last in reversed(words[at : at + longest]):
            span = text[first.start() : last.end()]
            # Options that read the same cannot be told apart by name.
            if len(found := letters.get(name_key(span), ())) == 1:
                marked += f"{text[done : first.start()]}⟦{found[0]}⟧"
                done = last.end()
                break
    return marked + text[done:]
