"""How alike two names are in meaning, under the sentence model that sACC is defined by."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from finename.arrays import Floats
from finename.errors import FinenameError, first_clause
from finename.models import defaults, hub
from finename.models.encoders.vector_cache import embed_sentences
from finename.progress import Progress

_FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
_MOST_TOKENS = 384


def name_vectors(names: Sequence[str], progress: Progress) -> Floats:
    """A unit vector for each name. Raises `FinenameError` where the model cannot be had."""
    checkpoint = hub.find_files(defaults.SENTENCE_MODEL, _FILES)
    if checkpoint is None:
        with progress.task(f"Downloading {defaults.SENTENCE_MODEL} (440 MB), once", None):
            checkpoint = hub.fetch_files(defaults.SENTENCE_MODEL, _FILES)
    return embed_sentences(_SentenceModel(checkpoint), names, progress)


class _SentenceModel:
    recipe = "mean of tokens"

    def __init__(self, checkpoint: hub.Checkpoint) -> None:
        self.checkpoint = checkpoint

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        import torch

        tokenizer, model = _load(self.checkpoint.folder)
        inputs = tokenizer(
            list(texts), padding=True, truncation=True, max_length=_MOST_TOKENS, return_tensors="pt"
        )
        with torch.inference_mode():
            tokens = model(**inputs).last_hidden_state
        sums: Floats = (tokens * inputs["attention_mask"][..., None]).sum(dim=1).numpy()
        return sums


@cache
def _load(folder: Path) -> tuple[Any, Any]:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        return tokenizer, transformers.AutoModel.from_pretrained(folder).eval()
    except Exception as error:  # A damaged checkpoint fails in many ways.
        raise FinenameError(
            f"The model {defaults.SENTENCE_MODEL} could not be loaded ({first_clause(error)})."
        ) from error
