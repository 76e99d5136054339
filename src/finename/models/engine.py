"""Picks the way that each model is run here: int8, half precision on a GPU, or plain fp32."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from finename.errors import first_clause
from finename.models import defaults, hub
from finename.models.detectors.detector import Detector, Look
from finename.models.detectors.transformers_detector import TorchDetector
from finename.models.device import Note, choose_device
from finename.models.encoders.encoder import Encoder, TextEncoder
from finename.models.encoders.open_clip_encoder import OpenClipEncoder
from finename.models.encoders.transformers_encoder import TorchEncoder
from finename.models.hub import Checkpoint
from finename.models.int8 import FIRST_RECIPE, RECIPE
from finename.progress import Progress

if TYPE_CHECKING:
    from finename.models.int8.detector import Int8Detector
    from finename.models.int8.encoders import Int8Encoder, Int8TextEncoder


_Fast = TypeVar("_Fast", "Int8Encoder", "Int8TextEncoder", "Int8Detector")


class Engine:
    """Makes encoders and detectors. `exact` asks for plain fp32 on photos decoded at full size."""

    def __init__(self, progress: Progress, *, device: str = "auto", exact: bool = False) -> None:
        self.progress = progress
        self._asked_device = device
        # A GPU that the user asked for is never left.
        self.way_back = progress.note if device == "auto" else None
        self.exact = exact
        self._int8_failed: set[str] = set()
        self._torch: dict[Checkpoint, TorchEncoder | OpenClipEncoder] = {}
        # Finding a folder's revision reads all its weights.
        self._checkpoints: dict[tuple[str, str | None], Checkpoint] = {}
        # A job frees its detector after the search, but one that serves pictures needs it again.
        self.keeps_detectors = False
        self._detectors: dict[tuple[Checkpoint, Look], Detector] = {}

    @cached_property
    def device(self) -> str:
        return choose_device(self._asked_device, self.progress.note)

    def checkpoint(self, model: str, revision: str | None = None) -> Checkpoint:
        found = self._checkpoints.get((model, revision)) or hub.find(model, revision)
        if not found:
            with self.progress.task(f"Downloading {model}", None):
                found = hub.fetch(model, revision)
        self._checkpoints[model, revision] = found
        return found

    def check_reads_names(self, model: str) -> None:
        """Refuse a model that is not CLIP-style. Only loading it can tell, as naming would."""
        if model != defaults.ENCODER:
            self.text_encoder(self.checkpoint(model)).embed_texts(["a photo"])

    def encoder(self, checkpoint: Checkpoint, like: str | None = None) -> Encoder:
        """`like` is the recipe of stored vectors that the new ones will be compared with."""
        # The first recipe leaves out the least, and so is also the nearest to fp32.
        recipe = RECIPE if like in (None, RECIPE) else FIRST_RECIPE

        def fast() -> "Int8Encoder":
            from finename.models.int8.encoders import Int8Encoder

            return Int8Encoder(checkpoint, recipe)

        return self._converted(checkpoint, fast) or self._torch_encoder(checkpoint)

    def text_encoder(self, checkpoint: Checkpoint) -> TextEncoder:
        def fast() -> "Int8TextEncoder":
            from finename.models.int8.encoders import Int8TextEncoder

            return Int8TextEncoder(checkpoint)

        has_text = checkpoint.model == defaults.ENCODER
        return (has_text and self._converted(checkpoint, fast)) or self._torch_encoder(checkpoint)

    def detector(self, checkpoint: Checkpoint, look: Look = "full") -> Detector:
        detector = self._detectors.get((checkpoint, look)) or self._detector(checkpoint, look)
        if self.keeps_detectors:
            self._detectors[checkpoint, look] = detector
        return detector

    def _detector(self, checkpoint: Checkpoint, look: Look) -> Detector:
        def fast() -> "Int8Detector":
            from finename.models.int8.detector import Int8Detector

            return Int8Detector(checkpoint, look)

        converted = checkpoint.model == defaults.DETECTOR and self._converted(checkpoint, fast)
        return converted or TorchDetector(checkpoint, self.device, self.way_back, exact=self.exact)

    def _converted(self, checkpoint: Checkpoint, make: Callable[[], _Fast]) -> _Fast | None:
        is_default = defaults.REVISIONS.get(checkpoint.model) == checkpoint.revision
        has_failed = checkpoint.model in self._int8_failed
        if self.exact or not is_default or has_failed or self.device != "cpu":
            return None
        try:
            encoder = make()
            if not encoder.tower.is_converted:
                with self.progress.task(f"Converting {checkpoint.model} to int8, once", None):
                    encoder.tower.convert()
        except (ImportError, RuntimeError) as error:
            # A fault of the detector's own must not change the recipe of a run's vectors.
            is_own = checkpoint.model == defaults.DETECTOR and not isinstance(error, ImportError)
            self._int8_failed.update([checkpoint.model] if is_own else defaults.REVISIONS)
            self.progress.note(
                f"The fast int8 path cannot run on this machine ({first_clause(error)}), "
                "so torch is used, which is slower."
            )
            return None
        return encoder

    def _torch_encoder(self, checkpoint: Checkpoint) -> TorchEncoder | OpenClipEncoder:
        if checkpoint not in self._torch:
            self._torch[checkpoint] = torch_encoder(
                checkpoint, self.device, self.way_back, exact=self.exact
            )
        return self._torch[checkpoint]


def torch_encoder(
    checkpoint: Checkpoint, device: str, way_back: Note | None, *, exact: bool
) -> TorchEncoder | OpenClipEncoder:
    """Through the library whose format the checkpoint is in."""
    kind = OpenClipEncoder if checkpoint.needs_open_clip else TorchEncoder
    return kind(checkpoint, device, way_back, exact=exact)
