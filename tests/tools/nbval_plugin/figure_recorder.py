"""Imported in a notebook's kernel, it attaches to each figure the data that nbval compares.

`make refresh` imports it too, so that the saved outputs carry that data. Readers' kernels do not.
"""

import base64
import hashlib
import io

from matplotlib.text import Text
from PIL import PngImagePlugin
from plotted import plotted

from lossbounds.notebook import _figures

PLOTTED = "application/vnd.lossbounds.plotted+json"
_PNG_HEADER = 33  # bytes, after which a note may stand

plain_frame, plain_bundle = _figures._frame, _figures._bundle


def with_lettering(png, figure):
    """The slides' tests cannot measure a picture's letters. So it states the smallest, as a share
    of its width."""
    sizes = [text.get_fontsize() for text in figure.findobj(Text) if text.get_text().strip()]
    if not sizes:
        return png
    image, note = base64.b64decode(png), io.BytesIO()
    share = min(sizes) / 72 / figure.get_figwidth()
    PngImagePlugin.putchunk(note, b"tEXt", f"lettering\0{share:.5f}".encode())
    return base64.b64encode(image[:_PNG_HEADER] + note.getvalue() + image[_PNG_HEADER:]).decode()


def recorded_frame(figure):
    frame = plain_frame(figure)
    return frame | {"png": with_lettering(frame["png"], figure), "panels": plotted(figure)}


def recorded_bundle(frames, shown=0):
    data, metadata = plain_bundle(frames, shown)
    # The digest ties each saved image to the numbers that it was drawn from.
    record = [
        {"digest": hashlib.sha256(frame["png"].encode()).hexdigest(), "panels": frame["panels"]}
        for frame in frames
    ]
    return data | {PLOTTED: {"frames": record}}, metadata


_figures._frame, _figures._bundle = recorded_frame, recorded_bundle
