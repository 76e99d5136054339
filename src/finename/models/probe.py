"""The smallest question that shows whether an LMM works at all."""

import io

from PIL import Image

from finename.models.lmm import Question


def probe_question() -> Question:
    """It holds no photo of the user's, so a model has no reason to refuse it."""
    grey = io.BytesIO()
    Image.new("RGB", (64, 64), "grey").save(grey, "JPEG")
    return Question("Reply with the colour of this image.", (grey.getvalue(),), None, 16)
