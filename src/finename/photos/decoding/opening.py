"""Open a file's header with Pillow, within finename's formats and limits."""

import io

import pillow_heif
from PIL import Image, UnidentifiedImageError

from finename.photos.errors import PhotoError
from finename.photos.formats import PILLOW_FORMATS
from finename.photos.limits import MAX_PIXELS, TOO_MANY_PIXELS, check_pixel_count

# Pillow has these two settings only for the whole process, so they are made once, on import.
pillow_heif.register_heif_opener()
if Image.MAX_IMAGE_PIXELS is not None:
    # Pillow's own limit would refuse a 200-megapixel phone photo.
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


def open_image(data: bytes) -> Image.Image:
    """Give an image whose pixels are not yet decoded."""
    try:
        image = Image.open(io.BytesIO(data), formats=PILLOW_FORMATS)
    except UnidentifiedImageError as error:
        raise PhotoError("not an image in a known format, or its header is damaged") from error
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise PhotoError(TOO_MANY_PIXELS) from error
    check_pixel_count(*image.size)
    return image
