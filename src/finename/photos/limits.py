"""How large a photo may be."""

from finename.photos.errors import PhotoError

# Above a 200-megapixel phone photo and a 240-megapixel pixel-shift TIFF.
MAX_PIXELS = 300_000_000
# Room for MAX_PIXELS of uncompressed 16-bit RGB.
MAX_FILE_BYTES = 2_000_000_000
# A photo with more pixels than this is handed out reduced, even when no size is asked for.
MAX_FULL_SIZE_PIXELS = 50_000_000
# A video on a disk is read as a stream. One at a URL is held in memory, so MAX_FILE_BYTES applies.
MAX_VIDEO_BYTES = 20_000_000_000
# Each frame that is sampled from a video costs as much as a photo.
MAX_FRAMES = 32

TOO_MANY_PIXELS = f"larger than the limit of {MAX_PIXELS // 10**6} megapixels"


def check_pixel_count(width: int, height: int) -> None:
    """Refuse a picture by the size that its header claims, before any memory is spent on it."""
    if width * height > MAX_PIXELS:
        raise PhotoError(TOO_MANY_PIXELS)


def check_file_size(size: int, *, streamed: bool = False) -> None:
    """Refuse a file by its size in bytes, before it is read."""
    limit = MAX_VIDEO_BYTES if streamed else MAX_FILE_BYTES
    if size > limit:
        raise PhotoError(f"larger than the limit of {limit // 10**9} GB")
