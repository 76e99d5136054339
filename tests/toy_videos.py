"""Small video files, written with PyAV."""

import av
import numpy as np
from PIL import Image

CODECS = {".avi": "mjpeg", ".webm": "libvpx", ".mpg": "mpeg2video", ".wmv": "wmv2"}


def write_video(path, images, *, rate=25, tags=None, options=None, adjust=None):
    """`adjust` is given the stream before any frame is written."""
    codec = CODECS.get(path.suffix.lower(), "libx264")
    with av.open(path, "w", container_options=options or {}) as container:
        container.metadata.update(tags or {})
        stream = container.add_stream(codec, rate=rate)
        stream.width, stream.height = images[0].size
        stream.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        stream.gop_size = 10
        if adjust:
            adjust(stream)
        for image in images:
            container.mux(stream.encode(av.VideoFrame.from_image(image)))
        container.mux(stream.encode())
    return path


def brightening(count, size=(64, 48)):
    """Frames whose grey tells how far through the video they are."""
    greys = np.linspace(20, 235, count).astype(int).tolist()
    return [Image.new("RGB", size, (grey,) * 3) for grey in greys]
