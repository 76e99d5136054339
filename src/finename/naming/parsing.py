"""Reads a profile or a name out of whatever a model wrote, with no further call."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass

from finename.naming.spelling import distinct, normalise

# An answer comes early, and the cap bounds the time spent on a model that rambles.
_READ_CHARACTERS = 4000
_PROFILE_WORDS = 6

_STRING = re.compile(r""""((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.|'(?=\w))*)'(?!\w)""")
# A key and its value, in JSON that may be broken or cut off, or on a `Key: value` line.
_FIELD = re.compile(
    rf"""(?:^|[{{,])[ \t\-]*["']?(?P<key>[a-z][a-z_ ]{{0,30}})["']?[ \t]*:\s*"""
    rf"""(?P<value>{_STRING.pattern}|\[[^\]{{]*\]|(?P<unquoted>[^\s"'{{\[`][^\n,}}]*))""",
    re.IGNORECASE | re.MULTILINE,
)
_NAME_KEYS = ("common_name", "name", "names", "exact_name", "answer", "breed", "species", "model")
_SCIENTIFIC_KEYS = ("scientific_name", "latin_name")

# Each must fill its clause, so that a hi-fi, a Great Dane and a Happy Wren stay names.
_COURTESY = re.compile(
    r"""(?:[\s*]*(?:
        sure(?:[ ]thing)?|certainly|of[ ]course|absolutely|indeed|gladly|ok(?:ay)?|al(?:l[ ])?right
        |yes|got[ ]it|understood|no[ ]problem|h(?:ello|i|ey)(?:[ ]there)?|[ao]h|hm+|wow|well(?=,)
        |(?:th(?:at|is)(?:[ ]is|['\u2019]s)[ ]an?[ ])?
            (?:great|good|nice|lovely|beautiful|interesting)[ ](?:question|photo|picture|image|shot)
        |here[ ](?:you[ ](?:go|are)|it[ ]is)
        |(?:thanks|thank[ ]you|let[ ]me|let['\u2019]s|I[ ]can[ ]help
            |(?:I(?:['\u2019][dm]|[ ]am|[ ]would)(?:[ ]be)?[ ])?(?:happy|glad)[ ]to
            |here(?:[ ]is|[ ]are|['\u2019]s)[ ]
                (?:my|your|what|the[ ](?:\w+[ ])?(?:answer|name|result|response|identification))
        )\b[^.!:,{\n]*
        |here(?:[ ]is|[ ]are|['\u2019]s)[ ]the[ ][^.!:{\n]*(?=:)
        |what[ ]an?[ ][^.!\n]*(?=!\s+\w)
    )(?:[.!,:\u2014]+(?:\*+(?=\s|$))?|[ ]+[-\u2014][ ]|[ ]*$))+\s*""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_COLON_AFTER_VERB = re.compile(r"\b(is|are|be|like|shows):\s*")

_BINOMIAL = r"[A-Z][a-z]+(?: [x\u00d7])?(?: [a-z][a-z.-]+){1,3}"
_BRACKETED_BINOMIAL = re.compile(rf"\s*\([*_]*({_BINOMIAL})[*_]*\)")
_BOLD = re.compile(r"\*\*([^*\n:]+)\*\*(?!:)")
_SENTENCE_END = re.compile(r"(?<!\bSt)(?<!\bvar)(?<!\b[A-Z])[.!?](?:\s+|$)|\n+|。")
_LINKING_VERB = re.compile(
    r"\b(?:is|are|[Ii]t['\u2019]s|[Tt]hat['\u2019]s|(?:appears?|seems?) to be"
    r"|(?:could|may|might) be|looks? like|shows|depicts|features)\s+"
)
_DENIAL = re.compile(
    r"(?<!-)\b(?:no|not|cannot|unable|sorry|impossible|difficult|hard to|too|unclear)\b(?!-)"
    r"|n['\u2019]t\b",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(
    r"(?:(?:an?|the|most likely|likely|probably|possibly|clearly|(?:almost )?certainly|definitely"
    r"|called|(?:commonly )?known as"
    r"|(?:photo|image|picture|close-up|species|breed|type|kind|variety) of)\s+)*",
    re.IGNORECASE,
)
_AFTER_NAME = re.compile(
    r"[,;:(\u2014]|\s(?:-|with|which|that|or|because|based|from|also|commonly|known"
    r"|(?:in|on|at) (?:a|an|the|this)(?! [Mm]ist)|sitting|standing|lying|perched)\s"
)


@dataclass(frozen=True)
class Profile:
    """What the photos are of (bird), what tells kinds apart (species), and who would know."""

    category: str | None = None
    unit: str | None = None
    expert: str | None = None


@dataclass(frozen=True)
class Naming:
    """What was said of one photo: its `names`, best first, and the first one's scientific name."""

    names: tuple[str, ...]
    scientific_name: str | None = None
    reply: str = ""


def parse_profile(reply: str) -> Profile:
    """Read whichever parts of a profile `reply` gives."""
    fields = _fields(_without_courtesy(reply[:_READ_CHARACTERS]))

    def part(key: str) -> str | None:
        values = distinct(_without_lead_in(value) for value in fields.get(key, []))
        usable = values and len(values[0].split()) <= _PROFILE_WORDS and values[0].lower() != key
        return values[0].lower() if usable else None

    return Profile(part("category"), part("unit"), part("expert"))


def parse_naming(reply: str, *, truncated: bool = False) -> Naming:
    """Read the name in `reply`: JSON, whole or cut off, a bare name, or short prose."""
    text = reply[:_READ_CHARACTERS]
    truncated = truncated or len(text) < len(reply)
    text = _without_courtesy(text)
    fields = _fields(text, truncated=truncated)
    scientific = [value for key in _SCIENTIFIC_KEYS for value in fields.get(key, [])]
    given = [fields[key] for key in _NAME_KEYS if key in fields]
    if given or scientific or "{" in text:
        names = next(filter(distinct, given), [])
    else:
        names = _names_in_prose(text, truncated)
        if binomial := names and _BRACKETED_BINOMIAL.search(text):
            scientific.append(binomial[1])

    if binomial := names and _BRACKETED_BINOMIAL.search(names[0]):
        scientific.append(binomial[1])
        names = [names[0].replace(binomial[0], ""), *names[1:]]
    scientific = distinct(scientific)[:1]
    return Naming(tuple(distinct(names) or scientific), next(iter(scientific), None), reply)


def _without_courtesy(text: str) -> str:
    opener = _COURTESY.match(text)
    return text[opener.end() :] if opener else text


def _fields(text: str, *, truncated: bool = False) -> dict[str, list[str]]:
    """Map each key to its strings. A value that was cut off is left out: half a name misleads."""
    text = text.replace("*", "")
    fields: dict[str, list[str]] = {}
    for field in _FIELD.finditer(text):
        if not field["unquoted"]:
            values = [
                _unescape(double or single) for double, single in _STRING.findall(field["value"])
            ]
        elif truncated and field.end() == len(text):
            continue
        else:
            values = [_phrase(_SENTENCE_END.split(field["unquoted"])[0], keep_brackets=True)]
        key = re.sub(r"(?<=[a-z])(?=[A-Z])| ", "_", field["key"].strip()).lower()
        fields.setdefault(key, values)
    return fields


def _unescape(string: str) -> str:
    with suppress(ValueError):
        return str(json.loads(f'"{string}"'))
    return string.replace("\\", "")


def _names_in_prose(text: str, truncated: bool) -> list[str]:
    text = _COLON_AFTER_VERB.sub(r"\1 ", re.sub(r"```\w*", "", text))
    sentences = _SENTENCE_END.split(text.strip())
    if truncated:
        sentences.pop()
    sentences = [sentence for sentence in sentences if sentence.strip()][:2]
    for position, sentence in enumerate(sentences):
        verb = _LINKING_VERB.search(sentence)
        if verb and _DENIAL.search(sentence):
            # "It is not a pug but a **beagle**" still names one; "It is too dark" does not.
            _, but, sentence = sentence.partition(" but ")
            if not but:
                continue
            verb = _LINKING_VERB.search(sentence)
        elif position and not verb and not _BOLD.search(sentence):
            continue
        candidates = _BOLD.findall(sentence)
        if verb or normalise(sentence):
            candidates.append(_phrase(sentence[verb.end() if verb else 0 :]))
        if names := distinct(candidates):
            return names[:1]
    return []


def _phrase(text: str, *, keep_brackets: bool = False) -> str:
    """Cut running text down to the name that it starts with."""
    binomial = _BRACKETED_BINOMIAL.search(text) if keep_brackets else None
    return _AFTER_NAME.split(_without_lead_in(text))[0] + (binomial[0] if binomial else "")


def _without_lead_in(text: str) -> str:
    return _LEAD_IN.sub("", text.strip(), count=1)
