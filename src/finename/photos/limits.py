"""How large a photo may be."""

from finename.photos.errors import PhotoError

# Above a 200-megapixel phone photo and a 240-megapixel pixel-shift TIFF.
MAX_PIXELS = 300_000_000
# Room for MAX_PIXELS of uncompressed 16-bit RGB.
MAX_FILE_BYTES = 2_000_000_000
# A photo with more pixels than this is handed out reduced, even when no size is asked for.
MAX_FULL_SIZE_PIXELS = 50_000_000

TOO_MANY_PIXELS = f"larger than the limit of {MAX_PIXELS // 10**6} megapixels"


def check_pixel_count(width: int, height: int) -> None:
    """Refuse a picture by the size that its header claims, before any memory is spent on it."""
    if width * height > MAX_PIXELS:
        raise PhotoError(TOO_MANY_PIXELS)


def check_file_size(size: int) -> None:
    """Refuse a file by its size in bytes, before it is read."""
    if size > MAX_FILE_BYTES:
        raise PhotoError(f"larger than the limit of {MAX_FILE_BYTES // 10**9} GB")
