"""Which files count as photos or videos. For the scanner, so it imports no imaging library."""

JPEG_EXTENSIONS = frozenset({".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"})
HEIF_EXTENSIONS = frozenset({".heic", ".heif", ".hif"})
OTHER_EXTENSIONS = frozenset({".png", ".tif", ".tiff", ".webp", ".avif", ".bmp", ".gif", ".jp2"})
RAW_EXTENSIONS = frozenset(
    {".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".iiq", ".kdc", ".mef", ".mos"}
    | {".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".rwl", ".sr2", ".srf", ".srw"}
)
PHOTO_EXTENSIONS = JPEG_EXTENSIONS | HEIF_EXTENSIONS | OTHER_EXTENSIONS | RAW_EXTENSIONS
VIDEO_EXTENSIONS = frozenset(
    {".mp4", ".m4v", ".mov", ".3gp", ".avi", ".mkv", ".webm", ".mts", ".m2ts", ".mpg", ".mpeg"}
    | {".wmv", ".asf"}
)

# Content decides the decoder, but only among these: Pillow would otherwise hand a PostScript
# file named `.jpg` to Ghostscript.
PILLOW_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "AVIF", "HEIF", "BMP", "GIF", "JPEG2000")
