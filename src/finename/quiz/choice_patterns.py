"""The English by which a reply picks an option, or takes a pick back.

These read a reply in which each option's name has become its letter in double brackets.
"""

import re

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

BARE_LETTER = re.compile(r"(?i)(?:(?:answer|option)(?:\W++is)?\b)?\W*+([a-z])[^\w?]*")
SMALL_LETTER = re.compile(r"(?:(?<=[Aa]nswer is )|(?<=[Aa]nswer: ))\(?[a-z](?=[.)]|$)")
STATED = [
    re.compile(rf"(?i:{_THE_ANSWER}(?:{_BE}\b ?:?| ?[:=>]))\s*{_SURELY}(?:{_PICK}|{_RUNS_ON})"),
    re.compile(
        rf"(?i:\bI(?: would| will|['\u2019]d|['\u2019]ll)? (?:choose|pick|select|go with) ){_PICK}"
    ),
    re.compile(rf"{_PICK} is (?:the )?(?:correct|right|best|answer)\b"),
]
OPENING = re.compile(rf"^[ \t>-]*{_SURELY}{_A_PHOTO_OF}{_PICK}")
LISTED = re.compile(rf"\b([A-Z])[.):] ?{_NAME}")
IDENTIFIED = re.compile(
    rf"(?i:\b(?:it|th(?:is|at)(?: \w+)?|the \w+){_BE} ){_SURELY}{_A_PHOTO_OF}{_PICK}"
)
DOUBT_BEFORE = re.compile(
    r"(?i)(?:(?:\b(?:not|never|cannot|whether|wrong|incorrect|unlikely)\b|n['\u2019]t\b)"
    r"(?:(?! but )[^.!?\n,;])*"
    r"|\b(?:if|unless)\b(?! I )[^.!?\n]*"
    r"|\b(?:another|other|second|next|alternative)[ -](?:\w+ )?)$"
)
DOUBT_AFTER = re.compile(
    r"[ ,(]*(?i:(?:(?:or|and|vs)\b|[/&,]) ?(?:maybe |perhaps |possibly )?)"
    rf"(?:{_PICK}|(?:{_NAME}|[A-Z]\b)(?! (?!or\b|and\b)\w))"
    rf"|[ .,:(-]*(?:{_NAME}[ ,:(-]*)?(?i:(?:is )?(?:wrong|incorrect)\b|is not\b|no[.,\n])"
    r"| (?:or|if|unless|maybe|perhaps)\b"
)
