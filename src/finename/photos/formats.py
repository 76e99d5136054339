"""Which files count as photos. The scanner uses this, so it imports no imaging library."""

JPEG_EXTENSIONS = frozenset({".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"})
HEIF_EXTENSIONS = frozenset({".heic", ".heif", ".hif"})
OTHER_EXTENSIONS = frozenset({".png", ".tif", ".tiff", ".webp", ".avif", ".bmp", ".gif", ".jp2"})
RAW_EXTENSIONS = frozenset(
    {".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".iiq", ".kdc", ".mef", ".mos"}
    | {".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".rwl", ".sr2", ".srf", ".srw"}
)
PHOTO_EXTENSIONS = JPEG_EXTENSIONS | HEIF_EXTENSIONS | OTHER_EXTENSIONS | RAW_EXTENSIONS

# Content decides the decoder, but only among these: Pillow would otherwise hand a PostScript
# file named `.jpg` to Ghostscript.
PILLOW_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "AVIF", "HEIF", "BMP", "GIF", "JPEG2000")
