"""Where a chat-completions endpoint is, and the key that opens it."""

import os
import re
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import parse_qsl, urlsplit

from finename.models.lmms.lmm import LmmUnusable

OWN_VARIABLE = "FINENAME_API_KEY"
_OPENAI_VARIABLE = "OPENAI_API_KEY"
_OPENAI = r"(.+\.)?api\.openai\.com"
# By a pattern of the whole host name. Many users keep any service's key in OpenAI's variable, so
# some take that last, as does a host that is not here.
_SERVICE_VARIABLES = {
    _OPENAI: (_OPENAI_VARIABLE,),
    r"generativelanguage\.googleapis\.com": ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    r"openrouter\.ai": ("OPENROUTER_API_KEY",),
    r"api\.anthropic\.com": ("ANTHROPIC_API_KEY",),
    r"api\.mistral\.ai": ("MISTRAL_API_KEY",),
    r"api\.groq\.com": ("GROQ_API_KEY",),
    r"api\.x\.ai": ("XAI_API_KEY",),
    r"router\.huggingface\.co": ("HF_TOKEN",),
    r"api\.together\.xyz": ("TOGETHER_API_KEY",),
    r"api\.together\.ai": ("TOGETHER_API_KEY", _OPENAI_VARIABLE),
    r"(.+\.)?ollama\.com": ("OLLAMA_API_KEY", _OPENAI_VARIABLE),
    r".+\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)": (
        "AZURE_OPENAI_API_KEY",
        _OPENAI_VARIABLE,
    ),
    # Not all of aliyuncs.com, where any customer can have a host.
    r"(.+\.)?(dashscope(-intl|-us)?|maas)\.aliyuncs\.com": ("DASHSCOPE_API_KEY", _OPENAI_VARIABLE),
}
_KEY_SHAPE = re.compile(r"\b(?:sk-|AIza|hf_|gsk_|xai-)[\w-]{16,}")
# Anything shorter is most likely a stand-in, such as "ollama" or "EMPTY".
_SHORTEST_SECRET = 8


@dataclass(frozen=True)
class Access:
    """An endpoint's base URL, which is safe to show and store, and its key, which is not."""

    url: str
    query: dict[str, str]
    key: str | None = field(repr=False)
    key_variable: str
    needs_key: bool
    host: str

    @classmethod
    def from_url(cls, typed: str) -> "Access":
        """Tidy a URL as the user typed it, and find its key in the environment.

        No error quotes the URL, because it may hold a key.
        """
        try:
            parts = urlsplit(typed.strip())
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid or not re.fullmatch(r"[!-~]+", typed.strip()):
            raise LmmUnusable("The endpoint's URL must look like http://localhost:11434/v1.")

        host = (parts.hostname or "").removesuffix(".")
        usual = _usual_variables(host)
        variables = (OWN_VARIABLE, *(usual or [_OPENAI_VARIABLE]))
        found = [name for name in variables if os.environ.get(name, "").strip()]
        key = os.environ[found[0]].strip() if found else None
        if key and not re.fullmatch(r"[ -~]+", key):
            raise LmmUnusable(
                f"The key in {found[0]} has a character that no key has: copy it again."
            )

        query = dict(parse_qsl(parts.query, keep_blank_values=True))
        key_in_path = key and len(key) >= _SHORTEST_SECRET and key in parts.path
        # Azure's `api-version` is the one query that is known to be no secret.
        has_secret = "@" in parts.netloc or query.keys() - {"api-version"}
        if has_secret or key_in_path or _KEY_SHAPE.search(parts.path):
            raise LmmUnusable(
                "The endpoint's URL must hold no key, password or query, because it is stored with "
                f"the run: remove that part, and put the key in {OWN_VARIABLE}."
            )

        path = parts.path.rstrip("/").removesuffix("/chat/completions")
        url = f"{parts.scheme}://{parts.netloc.lower()}{path}"
        return cls(url, query, key, (*found, *usual, OWN_VARIABLE)[0], bool(usual), host)

    @property
    def is_openai(self) -> bool:
        return bool(re.fullmatch(_OPENAI, self.host))

    @property
    def notice(self) -> str | None:
        """Which key leaves this machine, unless it goes to OpenAI."""
        if not self.key or self.is_openai or _is_this_machine(self.host):
            return None
        sent = f"The key in {self.key_variable} is sent to {self.host}"
        if self.url.startswith("http:"):
            sent += ", unencrypted"
        if self.key_variable != _OPENAI_VARIABLE:
            return f"{sent}."
        return f"{sent}: to send another, set {(*_usual_variables(self.host), OWN_VARIABLE)[0]}."

    def redact_reply(self, text: str) -> str:
        """Hide the key in a reply, unless it is so short that it could be a word of the answer."""
        if self.key and len(self.key) >= _SHORTEST_SECRET:
            return text.replace(self.key, "[key]")
        return text

    def redact(self, error: str) -> str:
        """Hide the key, and anything shaped like one, in a server's error."""
        if self.key:
            error = re.sub(rf"\b{re.escape(self.key)}\b", "[key]", self.redact_reply(error))
        return _KEY_SHAPE.sub("[key]", error)


def _usual_variables(host: str) -> tuple[str, ...]:
    matches = (names for hosts, names in _SERVICE_VARIABLES.items() if re.fullmatch(hosts, host))
    return next(matches, ())


def _is_this_machine(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified
