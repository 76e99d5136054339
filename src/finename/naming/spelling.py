"""One form of a name to show, and one key for all its spellings."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

MAX_CHARACTERS = 100
MAX_WORDS = 12

_MARKDOWN = re.compile(r"[*`]|^\s*(?:#+|[-•>])\s+")
_QUOTED = re.compile(r"""["'\u201c\u2018«「](.*)["'\u201d\u2019»」]""")
_TRAILING = re.compile(r"[\s.,;:!?…。、\uff01\uff0c\uff1f]+$")
_ABBREVIATED = re.compile(r"\b(?:spp?|agg|Jr|Sr)\.$")
_CODE = re.compile(r"[{}<>\\|=]|://|^\[")
# The verbs are matched in lower case only, so that a Lexus IS stays a name.
_SENTENCE = re.compile(
    r"\s(?:is(?! \d)|are|was|were|appears?|seems?|looks|shows|depicts|cannot|could|would)\s"
    r"|^(?:[Ii]|[Ii]t|[Tt]his|[Tt]hat|[Tt]hese|[Tt]here)(?:['\u2019]\w+)? [a-z]"
    r"|^(?:[Nn]ot?|[Tt]oo) [a-z]|\b[a-z]{5,}[.?!] [A-Z]"
)
_NO_ANSWER = re.compile(
    r"(?:none|null|nil|n/?a|no|yes|nothing|string|other|(?:common |scientific )?name)$"
    r"|(?:unknown|unidentifi\w+|unclear|uncertain|unsure|undetermined|indeterminate|unable|sorry"
    r"|cannot|can['\u2019]t|as an ai|no (?:clear|subject)"
    r"|not (?:sure|known|applicable|available))\b",
    re.IGNORECASE,
)
# Only endings that are surely plural: Iris, Cosmos, Great Pyrenees and Canterbury bells are not.
_SURE_PLURAL = re.compile(
    r"(?P<y>lil|dais|popp|pans|peon|berr|cherr|husk|butterfl|dragonfl)ies$"
    r"|(?P<s>terrier|retriever|spaniel|hound|dog|beagle|poodle|collie|\bcat|flower|orchid|\brose"
    r"|tulip|dandelion|warbler|sparrow|gull|\bowl|duck|beetle|\bmoth|mushroom|apple)s$",
    re.IGNORECASE,
)

_FOLDED = str.maketrans(
    {"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "\u0131": "i", "\u00d7": " x "}
    # Latin accents only: in Japanese or Hindi a combining mark makes another word.
    | dict.fromkeys(map(chr, range(0x300, 0x370)), "")
    | dict.fromkeys("\u2018\u2019\u02bc\u02bb\u00ad", "")
)
_WORD = re.compile(r"""[^\s!"()*,\-./:;?\[\]_`«»·\u2000-\u206f\u2212\u3001\u3002\u30fb]+""")
_UNSEEN = dict.fromkeys(map(ord, "'`\u00b4\u2018\u2019\u02bc\u02bb\u2032\u00ad\ufeff™®"), "")
# As in the grades A- and A*.
_SIGN = re.compile(r"(?<!\w)\w{1,2}([-*\u2212])$")
_BETWEEN_DIGITS = re.compile(r"(?<=\d) (?=\d)")
_IRREGULAR_PLURALS = {
    "geese": "goose",
    "mice": "mouse",
    "wolves": "wolf",
    "leaves": "leaf",
    "knives": "knife",
    "cacti": "cactus",
    "fungi": "fungus",
    "gladioli": "gladiolus",
    "narcissi": "narcissus",
    "irises": "iris",
    "ibises": "ibis",
    "chilies": "chili",
    "emus": "emu",
}
_IRREGULAR_ENDINGS = tuple(_IRREGULAR_PLURALS)
# A code such as CLS, TTRS or 6s ends in an s that is no plural.
_PLURAL = re.compile(r"(?=.*[aeiouy])[a-z]{2,}[a-rtv-z]s")
_PLURAL_OF_US = re.compile(r".*[^aeo]uses")


def normalise(text: str) -> str | None:
    """Return the form of a name to show, or None when `text` is no name.

    It removes markdown, enclosing quotes and closing punctuation, and mends spacing, case and
    plurals only where that cannot damage a name. `name_key` tells which forms are one name.
    """
    if len(text) > 4 * MAX_CHARACTERS or "\n" in text.strip():
        return None
    name, before = text, None
    while name != before:
        name, before = _unwrap(name), name
    words = name.split()
    if (
        len(name) > MAX_CHARACTERS
        or len(words) > MAX_WORDS
        or not any(character.isalnum() for character in name)
        or any(unicodedata.category(character) in ("Cc", "Cs") for character in name)
    ):
        return None
    name = _SURE_PLURAL.sub(_singular, _mend_case(words))
    return None if _CODE.search(name) or _SENTENCE.search(name) or _NO_ANSWER.match(name) else name


def name_key(text: str) -> str:
    """Return a key that is equal for the spellings of one name. It is not for showing.

    Case, accents, apostrophes, hyphens, spacing, plurals and grey or gray make no difference.
    """
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text.replace("™", "").replace("®", ""))
        text = text.casefold().translate(_FOLDED)
    text = text.lower().replace("'", "").replace("&", " and ").replace("+", " plus ")
    words = _WORD.findall(text)
    key = ""
    for word, following in zip(words, [*words[1:], None], strict=False):
        if following is None or following == "of":  # birds of paradise
            word = _stem(word)
        elif word == "st" and not key:
            word = "saint"
        elif word[-1].isdigit() and following[0].isdigit():  # 1.8 is not 18
            word += "."
        key += word
    return key.replace("grey", "gray").replace("colour", "color")


@lru_cache(maxsize=2**17)
def spelling_key(text: str) -> str:
    """Return a key that is equal where two names cannot be meant as two. It is not for showing.

    Case, apostrophes, hyphens, spacing and grey or gray make no difference. Unlike in `name_key`,
    accents and plurals do: a glass is not glasses, and in Vietnamese a melon is no coconut.
    """
    text = unicodedata.normalize("NFKC", text.translate(_UNSEEN)).casefold().strip()
    words = " ".join(_WORD.findall(text.replace("&", " and "))) or text
    key = _BETWEEN_DIGITS.sub(".", words).replace(" ", "")
    if sign := _SIGN.search(text):
        key += "*" if sign[1] == "*" else "-"
    return key.replace("grey", "gray").replace("colour", "color")


def distinct(names: Iterable[str]) -> list[str]:
    """Normalise `names`, drop the malformed, and keep the first spelling of each, in order."""
    by_key: dict[str, str] = {}
    for name in filter(None, map(normalise, names)):
        by_key.setdefault(name_key(name), name)
    return list(by_key.values())


def _unwrap(text: str) -> str:
    text = _MARKDOWN.sub("", text.replace("_", " ").replace("\u200b", "").replace("\ufeff", ""))
    text = " ".join(unicodedata.normalize("NFC", text).split())
    if quoted := _QUOTED.fullmatch(text):
        text = quoted[1]
    return text if _ABBREVIATED.search(text) else _TRAILING.sub("", text)


def _mend_case(words: list[str]) -> str:
    # A short word in capitals may be a code (BMW, GTI), and then the whole name is left alone.
    shouted = all(word.isupper() and word.isalpha() and len(word) >= 4 for word in words)
    if shouted and max(map(len, words)) >= 5:
        return " ".join(word.capitalize() for word in words)
    first = words[0]
    return " ".join([first.capitalize() if first.islower() else first, *words[1:]])


def _singular(plural: re.Match[str]) -> str:
    return plural["s"] or plural["y"] + ("Y" if plural[0].isupper() else "y")


def _stem(word: str) -> str:
    """Reduce a word and its plural to the same stem, which need not be a word."""
    if word.endswith(_IRREGULAR_ENDINGS):
        plural = next(ending for ending in _IRREGULAR_ENDINGS if word.endswith(ending))
        word = word.removesuffix(plural) + _IRREGULAR_PLURALS[plural]
    if word.endswith("s"):
        if _PLURAL_OF_US.fullmatch(word):
            return word[:-2]
        if _PLURAL.fullmatch(word):
            word = word[:-1]
    # Spelling cannot tell lilies from collies, or finches from quiches, so both forms lose the e.
    if word.endswith("ie"):
        return word[:-2] + "y"
    return word[:-1] if word.endswith(("che", "she", "sse", "xe", "ze", "oe")) else word
