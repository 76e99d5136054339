"""Turn pixels between the way they are stored and the way they are seen."""

from PIL import Image

_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
# The quarter turns undo each other. Every other orientation undoes itself.
_INVERSE = {6: 8, 8: 6}


def to_upright(stored: Image.Image, orientation: int) -> Image.Image:
    """Apply an EXIF orientation, from 1 to 8."""
    return stored if orientation == 1 else stored.transpose(_TO_UPRIGHT[orientation])


def to_stored(upright: Image.Image, orientation: int) -> Image.Image:
    """Undo an EXIF orientation."""
    return to_upright(upright, _INVERSE.get(orientation, orientation))


def upright_size(stored: tuple[int, int], orientation: int) -> tuple[int, int]:
    """Give the width and height after an EXIF orientation."""
    width, height = stored
    return (height, width) if orientation >= 5 else (width, height)
