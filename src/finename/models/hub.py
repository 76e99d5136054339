"""Checkpoints by hub id or folder. After one download, nothing here touches the network."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from finename.errors import FinenameError, first_clause
from finename.models import defaults
from finename.paths import typed_path

_SETTINGS_FILES = ["*.json", "*.txt", "*.model", "*.jinja"]
# Repositories often hold the same weights in several formats; one is enough.
_WEIGHT_FORMATS = ["model*.safetensors", "pytorch_model*.bin"]
_OPEN_CLIP_CONFIG = "open_clip_config.json"
_OPEN_CLIP_WEIGHTS = ["open_clip_model.safetensors", "open_clip_pytorch_model.bin"]


@dataclass(frozen=True)
class Checkpoint:
    """A model's files on this machine."""

    model: str
    folder: Path
    revision: str

    def preprocessing(self) -> dict[str, Any]:
        """The settings of the checkpoint's image processor, or {} where it keeps none apart."""
        return _settings(self.folder / "preprocessor_config.json")

    def config(self) -> dict[str, Any]:
        return _settings(self.folder / "config.json")

    def open_clip_config(self) -> dict[str, Any]:
        return _settings(self.folder / _OPEN_CLIP_CONFIG)

    @property
    def needs_open_clip(self) -> bool:
        """Some repositories hold both formats, and some a `config.json` that is only timm's."""
        return _is_whole_open_clip(self.folder) and not _is_whole(self.folder)

    def has_chat_template(self) -> bool:
        """Every model that answers questions has one, in any of these places."""
        configs = ("processor_config.json", "tokenizer_config.json")
        return any(self.folder.glob("chat_template.*")) or any(
            "chat_template" in _settings(self.folder / config) for config in configs
        )


def bare_id(model: str) -> str:
    """Without the prefix that open_clip's users put before a hub id or a folder."""
    return model.removeprefix("hf-hub:").removeprefix("local-dir:")


def check_open_clip_extra(model: str) -> None:
    if not _has_open_clip():
        raise FinenameError(
            f"The model {model} needs the open-clip extra: pip install 'finename[open-clip]'."
        )


def find(model: str, revision: str | None = None) -> Checkpoint | None:
    """The checkpoint, if it is a folder or has been downloaded."""
    model = bare_id(model)
    folder = typed_path(model)
    if folder.is_dir():
        _check_whole(folder)
        return Checkpoint(str(folder.resolve()), folder, _fingerprint(folder))
    if folder.is_absolute() or model.startswith("."):  # No hub id starts so.
        raise FinenameError(f"There is no folder {model} to load a model from.")
    try:
        if model in defaults.FILES:
            folder = _listed_files(model, revision, offline=True)
        else:
            folder = _snapshot(model, revision, _SETTINGS_FILES, offline=True)
    except (OSError, ValueError):
        return None
    # Without open_clip, weights in the format of transformers may yet be fetched.
    is_usable = _is_whole(folder) or (_is_whole_open_clip(folder) and _has_open_clip())
    return Checkpoint(model, folder, folder.name) if is_usable else None


def fetch(model: str, revision: str | None = None) -> Checkpoint:
    """The checkpoint, downloaded first if need be."""
    model = bare_id(model)
    if found := find(model, revision):
        return found
    if model in defaults.FILES:
        with _failure_explained(model):
            folder = _listed_files(model, revision, offline=False)
        return Checkpoint(model, folder, folder.name)
    folder = _download(model, revision, _SETTINGS_FILES)
    # The weights come last, so that their presence shows a finished download, and so that none
    # are fetched for a model that could not be loaded.
    if _has_settings(folder):
        for weights in _WEIGHT_FORMATS:
            if _is_whole(folder := _download(model, revision, [weights])):
                return Checkpoint(model, folder, folder.name)
    if _has_open_clip_settings(folder):
        check_open_clip_extra(model)
        for weights in _OPEN_CLIP_WEIGHTS:
            if _is_whole_open_clip(folder := _download(model, revision, [weights])):
                return Checkpoint(model, folder, folder.name)
    raise FinenameError(
        f"The model {model} is not an image model that transformers or open_clip can load."
    )


def find_files(model: str, files: list[str]) -> Checkpoint | None:
    """For a model that reads no images, and so is whole once it has these files."""
    try:
        folder = _snapshot(model, None, files, offline=True)
    except (OSError, ValueError):
        return None
    is_whole = all((folder / file).is_file() for file in files)
    return Checkpoint(model, folder, folder.name) if is_whole else None


def fetch_files(model: str, files: list[str]) -> Checkpoint:
    folder = _download(model, None, files)
    return Checkpoint(model, folder, folder.name)


def _download(model: str, revision: str | None, files: list[str]) -> Path:
    with _failure_explained(model):
        return _snapshot(model, revision, files, offline=False)


@contextmanager
def _failure_explained(model: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The hub client raises from several unrelated families.
        raise FinenameError(
            f"The model {model} is not on this machine and could not be downloaded "
            f"({first_clause(error)})."
        ) from error


def _snapshot(model: str, revision: str | None, files: list[str], *, offline: bool) -> Path:
    from huggingface_hub import snapshot_download

    revision = revision or defaults.REVISIONS.get(model)
    return Path(
        snapshot_download(model, revision=revision, allow_patterns=files, local_files_only=offline)
    )


def _listed_files(model: str, revision: str | None, *, offline: bool) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    revision = revision or defaults.REVISIONS[model]
    # A download that is kept to local files still calls the hub, to build its headers.
    get = try_to_load_from_cache if offline else hf_hub_download
    for file in defaults.FILES[model]:
        if not isinstance(path := get(model, file, revision=revision), str):
            raise FileNotFoundError(file)
    return Path(str(path)).parent


def _check_whole(folder: Path) -> None:
    if _is_whole(folder) or _is_whole_open_clip(folder):
        return
    if any(folder.glob("open_clip_*")):
        raise FinenameError(
            f"{folder} is not a whole open_clip model, which has its towers in "
            f"{_OPEN_CLIP_CONFIG}, any tokenizer that they name, and "
            f"{' or '.join(_OPEN_CLIP_WEIGHTS)}."
        )
    raise FinenameError(f"{folder} is not a whole model with its processor and tokenizer.")


def _has_open_clip() -> bool:
    return find_spec("open_clip") is not None


def _has_open_clip_settings(folder: Path) -> bool:
    model = _settings(folder / _OPEN_CLIP_CONFIG).get("model_cfg")
    if not isinstance(model, dict) or not isinstance(model.get("vision_cfg"), dict):
        return False
    # Only CLIP's own tokenizer comes with open_clip.
    has_own = "hf_tokenizer_name" in (model.get("text_cfg") or {})
    return not has_own or (folder / "tokenizer_config.json").is_file()


def _is_whole_open_clip(folder: Path) -> bool:
    has_weights = any((folder / file).is_file() for file in _OPEN_CLIP_WEIGHTS)
    return has_weights and _has_open_clip_settings(folder)


def _has_settings(folder: Path) -> bool:
    config = _settings(folder / "config.json")
    if not config or not any(folder.glob("*processor_config.json")):
        return False
    return "text_config" not in config or (folder / "tokenizer_config.json").is_file()


def _is_whole(folder: Path) -> bool:
    weights = [path for pattern in _WEIGHT_FORMATS for path in folder.glob(pattern)]
    # Other programs fetch only the files that they need into the same hub cache.
    if not weights or not _has_settings(folder):
        return False
    # Shards are named model-00001-of-00004.safetensors.
    _, sharded, shards = weights[0].stem.rpartition("-of-")
    return not sharded or len(weights) >= int(shards)


def _fingerprint(folder: Path) -> str:
    """Stands in for a revision: the same for a copy of the folder, new for retrained weights."""
    digest = hashlib.sha256()
    weights = _WEIGHT_FORMATS if _is_whole(folder) else _OPEN_CLIP_WEIGHTS
    for pattern in (*_SETTINGS_FILES, *weights):
        for path in sorted(folder.glob(pattern)):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:40]


def _settings(path: Path) -> dict[str, Any]:
    try:
        settings = json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except ValueError as error:
        raise FinenameError(f"{path} is damaged ({error}).") from error
    if not isinstance(settings, dict):
        raise FinenameError(f"{path} is damaged (it holds no settings).")
    return settings
