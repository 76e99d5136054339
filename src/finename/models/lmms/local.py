"""An LMM that runs on this machine, through transformers."""

import io
import json
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any

from PIL import Image

from finename.errors import FinenameError, first_clause
from finename.models.device import Device, Note
from finename.models.hub import Checkpoint, fetch
from finename.models.lmms.lmm import (
    REASONING_TOKENS,
    CallFailed,
    LmmUnusable,
    OutOfTokens,
    Question,
    Reply,
    without_reasoning,
)
from finename.paths import typed_path

_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_ADVICE = "for a model that a server such as Ollama runs, add --lmm-url"


class LocalLmm:
    """Asks `model`, a hub id or a folder, with greedy decoding.

    The checkpoint is fetched by `check`, or when `identity` is first read. torch is imported, and
    the weights are loaded, only by the first `ask`, so stored replies cost neither.
    """

    concurrency = 1

    def __init__(
        self,
        model: str,
        device: str = "cpu",
        fetch: Callable[[str], Checkpoint] = fetch,
        way_back: Note | None = None,
    ) -> None:
        if not _HUB_ID.fullmatch(model) and not typed_path(model).is_dir():
            raise LmmUnusable(
                f"The model {model} is neither a folder nor a hub id (owner/name): {_ADVICE}."
            )
        self._fetch = fetch
        self._model = model
        self._device = Device(device, model, partial(vars(self).pop, "_loaded", None), way_back)
        self._extra_tokens = 0

    @cached_property
    def identity(self) -> str:
        """The checkpoint's revision stands for the model, so a moved folder keeps its replies."""
        return json.dumps(["transformers", self._checkpoint.revision, {"decoding": "greedy"}])

    def check(self) -> None:
        """Fetch the checkpoint, and refuse one that cannot be asked a question."""
        if not self._checkpoint.has_chat_template():
            raise LmmUnusable(
                f"The model {self._model} is not one that answers questions about images: it has "
                "no chat template."
            )

    def ask(self, question: Question) -> Reply:
        """Answer, or raise `CallFailed` or `LmmUnusable`."""
        generate = partial(self._generate, question)
        with _quietly():
            reply = self._device.run(generate)
            if reply.truncated and not reply.text and not self._extra_tokens:
                self._extra_tokens = REASONING_TOKENS
                reply = self._device.run(generate)
        if reply.truncated and not reply.text:
            raise OutOfTokens(self._model, reply)
        return reply

    @cached_property
    def _checkpoint(self) -> Checkpoint:
        try:
            return self._fetch(self._model)
        except FinenameError as error:
            # OpenRouter's and vLLM's names for models look like hub ids.
            if typed_path(self._model).is_dir():
                raise
            raise LmmUnusable(f"{str(error).removesuffix('.')}: {_ADVICE}.") from error

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        import transformers

        folder = self._checkpoint.folder
        # Half precision is many times slower on most CPUs.
        dtype = "float32" if self._device.name == "cpu" else "auto"
        try:
            network: Any = transformers.AutoModelForImageTextToText.from_pretrained(
                folder, dtype=dtype, trust_remote_code=False
            )
            network.to(self._device.name)
            processors: Any = transformers.AutoProcessor
            processor = processors.from_pretrained(folder, trust_remote_code=False)
            # Tiles make SmolVLM encode up to 17 images for each photo.
            if hasattr(processor.image_processor, "do_image_splitting"):
                processor.image_processor.do_image_splitting = False
        except Exception as error:  # transformers and torch raise from many unrelated families
            raise LmmUnusable(
                f"The model {self._model} cannot be loaded as one that answers "
                f"questions about images ({first_clause(error)})."
            ) from error
        return processor, network

    def _generate(self, question: Question) -> Reply:
        processor, network = self._loaded
        limit = question.max_tokens + self._extra_tokens
        try:
            images = [Image.open(io.BytesIO(jpeg)) for jpeg in question.images]
            content: list[dict[str, Any]] = [{"type": "image", "image": image} for image in images]
            content.append({"type": "text", "text": question.prompt})
            inputs = processor.apply_chat_template(
                [{"role": "user", "content": content}],
                add_generation_prompt=True,
                tokenize=True,
                return_dict=True,
                return_tensors="pt",
            ).to(network.device, dtype=network.dtype)
            output = network.generate(**inputs, max_new_tokens=limit, do_sample=False, num_beams=1)
        except Exception as error:
            raise CallFailed(f"The model {self._model} failed ({first_clause(error)}).") from error

        prompt = inputs["input_ids"][0]
        answer = output[0] if network.config.is_encoder_decoder else output[0, len(prompt) :]
        text = processor.decode(answer, skip_special_tokens=True)
        # Where the chat template opens the reasoning, the reply itself has no opening tag.
        if processor.decode(prompt[-8:]).rstrip().endswith("<think>"):
            text = f"<think>{text}"
        return Reply(without_reasoning(text), len(answer) >= limit, len(prompt), len(answer))


@contextmanager
def _quietly() -> Iterator[None]:
    """Keep transformers' bars and advice from breaking into the progress display."""
    import transformers

    output: Any = transformers.logging
    verbosity, had_bars = output.get_verbosity(), output.is_progress_bar_enabled()
    output.set_verbosity(logging.ERROR)
    output.disable_progress_bar()
    try:
        yield
    finally:
        output.set_verbosity(verbosity)
        if had_bars:
            output.enable_progress_bar()
