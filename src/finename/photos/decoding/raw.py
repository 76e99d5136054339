"""Camera RAW files, read through the preview that the camera put in them."""

import io
from dataclasses import asdict, replace

import numpy as np
import rawpy
from PIL import Image

from finename.photos.decoding.pictures import DecodedPicture, Picture, read_picture
from finename.photos.errors import PhotoError
from finename.photos.limits import check_pixel_count
from finename.photos.metadata import Metadata, read_header_metadata

_ORIENTATION_OF_LIBRAW_FLIP = {0: 1, 1: 2, 2: 4, 3: 3, 4: 5, 5: 8, 6: 6, 7: 7}


def read_raw(data: bytes) -> tuple[Picture, Metadata]:
    """Read the embedded preview of a RAW file, or develop the file if none can be read."""
    try:
        with rawpy.imread(io.BytesIO(data)) as raw:
            orientation = _ORIENTATION_OF_LIBRAW_FLIP.get(raw.sizes.flip, 1)
            picture, preview_metadata = _preview(raw) or (_develop(raw), Metadata())
    except rawpy.LibRawError as error:
        raise PhotoError("damaged RAW file, or one from an unsupported camera") from error
    header = asdict(read_header_metadata(data) or Metadata())
    own = {name: value for name, value in header.items() if value is not None}
    return picture, replace(replace(preview_metadata, **own), orientation=orientation)


def _preview(raw: rawpy.RawPy) -> tuple[Picture, Metadata] | None:
    try:
        preview = raw.extract_thumb().data
        if isinstance(preview, bytes):
            return read_picture(preview)
    # rawpy has not implemented the H.265 of Canon's HDR shots, nor the JPEG XL of newer DNGs.
    except (rawpy.LibRawNonFatalError, NotImplementedError, PhotoError):
        return None
    return _from_array(preview), Metadata()


def _develop(raw: rawpy.RawPy) -> Picture:
    check_pixel_count(raw.sizes.raw_width, raw.sizes.raw_height)
    # Half size needs no demosaicing, and is still far more than an encoder looks at.
    return _from_array(raw.postprocess(half_size=True, use_camera_wb=True, user_flip=0))


def _from_array(pixels: np.ndarray) -> Picture:
    is_monochrome = pixels.shape[2] == 1
    return DecodedPicture(Image.fromarray(pixels[..., 0] if is_monochrome else pixels))
