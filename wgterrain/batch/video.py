"""Encodes frames as H.264, on a thread of its own, while the next ones are drawn."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from wgterrain.batch.drawers import drawer_for
from wgterrain.batch.drawing import Job, Picture, run_behind
from wgterrain.batch.outputs import naming
from wgterrain.batch.progress import progress
from wgterrain.batch.takes import Take
from wgterrain.errors import InputError
from wgterrain.formats.atomic import replacing

_BT709 = 1  # FFmpeg's number for its matrix, primaries and transfer, and for limited range


def check_video(path: Path, size: tuple[int, int]) -> None:
    if not find_spec("av"):
        raise InputError(f"{path}: video needs an extra; pip install 'wgterrain[video]'")
    if size[0] % 2 or size[1] % 2:
        even = "x".join(str(side + side % 2) for side in size)
        raise InputError(f"--size: a video's width and height must be even; try {even}")


def write_video(path: Path, job: Job, takes: Sequence[Take], fps: float) -> None:
    import av

    with (
        drawer_for(job) as drawer,
        naming(path),
        replacing(path) as temporary,
        av.open(str(temporary), "w", container_options={"movflags": "+faststart"}) as container,
        progress(path.name, len(takes)) as advance,
    ):
        rate = Fraction(fps).limit_denominator(1001)
        stream = container.add_stream("libx264", rate, {"crf": "18", "preset": "veryfast"})
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height = job.settings["size"]
        stream.pix_fmt = "yuv420p"
        # Untagged, players guess the matrix from the picture's size.
        codec = stream.codec_context
        codec.colorspace = codec.color_primaries = codec.color_trc = codec.color_range = _BT709

        def encode(picture: Picture) -> None:
            frame = av.VideoFrame.from_ndarray(picture, format="rgb24")
            yuv = frame.reformat(format="yuv420p", dst_colorspace="ITU709", dst_color_range="MPEG")
            container.mux(stream.encode(yuv))

        run_behind((partial(encode, picture) for picture in drawer.pictures(takes)), 1, advance)
        container.mux(stream.encode(None))
