"""Reads which option a reply chose. Where a reply could mean two, or none, it chose none.

The patterns read a reply in which each option's name has become its letter in ⟦ and ⟧.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from finename.naming.spelling import name_key

_MARKUP = re.compile(
    r"[*`$#\"\u201c\u201d{}⟦⟧\r]|\\(?:boxed|text\w*)|</\w+>|<\|\w+\|>|\b_+|(?<!_)_++\b"
)
_LETTERED = re.compile(r"[A-Z][.):]\s")
_WORD = re.compile(r"[^\W_]+")
_CLAUSE_CHARACTERS = 200

_NAME = r"⟦([A-Z])⟧"
_KIND = r"(?i: (?:cat|kitten|dog|puppy|bird|flower|plant|tree|car|breed|species))?"
_NAMED = rf"(?i:(?:an?|the) )?'?{_NAME}'?{_KIND}"
_LETTER = r"(?i:(?:option|choice|letter) )?[(\[']?\b([A-Z])\b(?!\.[A-Za-z]\.)[)\]']?"
# A letter or a name counts only where its phrase ends: not in "A Bengal", nor in "Rose mallow".
_END = (
    r"(?=[ \t]*(?:$|\n|[^\w\s?'\u2019⟦-]|- )| (?i:because|since|as|with|which|in|on|based|due"
    r"|given|\w+ing|is (?:the )?(?:correct|right|best|answer))\b)"
)
_PICK = rf"(?:{_NAMED}(?: ?\({_LETTER})?|{_LETTER}(?:[ .,:(\u2013\u2014-]+{_NAMED})?){_END}"
# After "the answer is", a sentence may run on from any letter that cannot be a word there.
_RUNS_ON = rf"{_LETTER}(?:(?<![AI])(?= \w)|(?= (?i:and|but|so|for|it|this|that|the)\b))"
_SURELY = (
    r"(?i:(?:(?:clear|certain|definite|like|probab|obvious|actual)ly|most|therefore|thus),? )*"
)
_BE = (
    r"(?: is|['\u2019]s| (?:would|must|should|(?:appears|seems) to) be| looks like| shows| depicts)"
)
_THE_ANSWER = r"\b(?:answer|option|choice)(?: here| (?:to|from|among)(?: \w+){1,3})?"
_A_PHOTO_OF = r"(?i:an? (?:photo|image|picture) of )?"

_BARE_LETTER = re.compile(r"(?i)(?:(?:answer|option)(?:\W++is)?\b)?\W*+([a-z])[^\w?]*")
_SMALL_LETTER = re.compile(r"(?:(?<=[Aa]nswer is )|(?<=[Aa]nswer: ))\(?[a-z](?=[.)]|$)")
_STATED = [
    re.compile(rf"(?i:{_THE_ANSWER}(?:{_BE}\b ?:?| ?[:=>]))\s*{_SURELY}(?:{_PICK}|{_RUNS_ON})"),
    re.compile(
        rf"(?i:\bI(?: would| will|['\u2019]d|['\u2019]ll)? (?:choose|pick|select|go with) ){_PICK}"
    ),
    re.compile(rf"{_PICK} is (?:the )?(?:correct|right|best|answer)\b"),
]
_OPENING = re.compile(rf"^[ \t>-]*{_SURELY}{_A_PHOTO_OF}{_PICK}")
_LISTED = re.compile(rf"\b([A-Z])[.):] ?{_NAME}")
_IDENTIFIED = re.compile(
    rf"(?i:\b(?:it|th(?:is|at)(?: \w+)?|the \w+){_BE} ){_SURELY}{_A_PHOTO_OF}{_PICK}"
)
_DOUBT_BEFORE = re.compile(
    r"(?i)(?:(?:\b(?:not|never|cannot|whether|wrong|incorrect|unlikely)\b|n['\u2019]t\b)"
    r"(?:(?! but )[^.!?\n,;])*"
    r"|\b(?:if|unless)\b(?! I )[^.!?\n]*"
    r"|\b(?:another|other|second|next|alternative)[ -](?:\w+ )?)$"
)
_DOUBT_AFTER = re.compile(
    r"[ ,(]*(?i:(?:(?:or|and|vs)\b|[/&,]) ?(?:maybe |perhaps |possibly )?)"
    rf"(?:{_PICK}|(?:{_NAME}|[A-Z]\b)(?! (?!or\b|and\b)\w))"
    rf"|[ .,:(-]*(?:{_NAME}[ ,:(-]*)?(?i:(?:is )?(?:wrong|incorrect)\b|is not\b|no[.,\n])"
    r"| (?:or|if|unless|maybe|perhaps)\b"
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
    text = _SMALL_LETTER.sub(lambda found: found[0].upper(), text)
    text = _with_names_marked(text, options)
    if bare := _BARE_LETTER.fullmatch(text):
        return bare[1].upper() if bare[1].upper() in options else None

    last_word = re.split(r"(?i)\bfinal (?=answer)", text)[-1]
    picks = {pick for pattern in _STATED for pick in _picks(pattern, last_word)}
    if not picks:
        lines = [line.strip(" .()") for line in text.split("\n")]
        lone_letters = {line for line in lines if line in options}
        picks = lone_letters if lines[0] in options else set(_unstated_picks(text, truncated))
    return picks.pop() if len(picks) == 1 and picks <= options.keys() else None


def _unstated_picks(text: str, truncated: bool) -> Iterator[str]:
    for line in text.splitlines():
        if openings := list(_picks(_OPENING, line)):
            yield from openings
            # A line that lists the options opens with the first, and has not chosen it.
            yield from (letter for listed in _LISTED.findall(line) for letter in listed)
    if not truncated:  # Reasoning that was cut off may have been about to turn.
        yield from _picks(_IDENTIFIED, text)


def _picks(pattern: re.Pattern[str], text: str) -> Iterator[str]:
    """The letters that `pattern` finds, where no words around them take it back."""
    for found in pattern.finditer(text):
        before = text[max(0, found.start() - _CLAUSE_CHARACTERS) : found.start()]
        if not (_DOUBT_BEFORE.search(before) or _DOUBT_AFTER.match(text, found.end())):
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
            found = letters.get(name_key(span), [])
            if len(found) == 1 and not _swallows_a_letter(span, options[found[0]]):
                marked += f"{text[done : first.start()]}⟦{found[0]}⟧"
                done = last.end()
                break
    return marked + text[done:]


def _swallows_a_letter(span: str, name: str) -> bool:
    """Spelling ignores punctuation, but "B. Eagle" is no Beagle. "E. coli" is still itself."""
    return bool(_LETTERED.match(span)) and not _LETTERED.match(name)
