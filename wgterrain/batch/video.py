"""Encodes frames as H.264, on a thread of its own, while the next ones are drawn.

They go into short parts in a hidden folder, which outlast a stop, and are joined at the end.
"""

import hashlib
import logging
from contextlib import ExitStack, suppress
from fractions import Fraction
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path
from typing import Any, cast

from wgterrain.batch.drawers import drawer_for
from wgterrain.batch.drawing import Job, Picture, run_behind
from wgterrain.batch.outputs import naming
from wgterrain.batch.progress import progress
from wgterrain.batch.takes import Takes
from wgterrain.errors import InputError
from wgterrain.formats.atomic import replacing
from wgterrain.scene.scene import fingerprint_of

log = logging.getLogger(__name__)

PART_FRAMES = 30

_H264 = {"crf": "18", "preset": "veryfast", "x264-params": "stitchable=1"}
_BT709 = 1  # FFmpeg's number for its matrix, primaries and transfer, and for limited range


def check_video(path: Path, size: tuple[int, int]) -> None:
    if not find_spec("av"):
        raise InputError(f"{path}: video needs an extra; pip install 'wgterrain[video]'")
    if size[0] % 2 or size[1] % 2:
        even = "x".join(str(side + side % 2) for side in size)
        raise InputError(f"--size: a video's width and height must be even; try {even}")


def write_video(path: Path, job: Job, takes: Takes, fps: float) -> None:
    """Goes on from the parts that the same run has left."""
    folder, rate = path.with_name(f".{path.name[:200]}.parts"), Fraction(fps).limit_denominator(1001)
    starts = range(0, len(takes), PART_FRAMES)
    with drawer_for(job) as drawer, naming(path):
        settings = sorted((key, value) for key, value in job.settings.items() if key != "pool_mb")
        run = version("wgterrain"), fingerprint_of(job.scene), settings, drawer.facts()["tier"], rate
        mark = hashlib.sha256(repr((run, takes.fingerprint())).encode()).hexdigest()[:16]
        parts = [folder / f"{mark}-{start:07}.mp4" for start in starts]
        done = sum(1 for _ in takewhile(_is_whole, parts))
        if _clear(folder, parts[:done]) and not done:
            log.warning(
                "%s: the run that was stopped had another scene or other settings; starting again", path
            )
        left = range(min(done * PART_FRAMES, len(takes)), len(takes))
        folder.mkdir(exist_ok=True)
        try:
            with progress(path.name, len(takes), left.start) as advance, _Encoder(rate) as encoder:
                pictures = zip(left, drawer.pictures(takes[at] for at in left), strict=True)
                ends = {*(start - 1 for start in starts), len(takes) - 1}
                writes = (
                    partial(encoder.add, parts[at // PART_FRAMES], picture, at in ends)
                    for at, picture in pictures
                )
                run_behind(writes, 1, advance)
            _join(parts, path, rate)
            _clear(folder, [])
        finally:
            with suppress(OSError):  # it stays if it has parts
                folder.rmdir()


def _is_whole(part: Path) -> bool:
    """Its index is written last."""
    import av

    try:
        with av.open(str(part.absolute())) as container:
            return sum(bool(packet.size) for packet in container.demux()) == container.streams[0].frames > 0
    except (av.FFmpegError, IndexError):
        return False


def _clear(folder: Path, kept: list[Path]) -> bool:
    """Removes the other parts, and what a killed run was writing. Says whether there were any parts."""
    others = set(folder.glob("[0-9a-f]" * 16 + "-*.mp4")) - set(kept)
    for file in (*others, *folder.glob(".wgterrain-*")):
        file.unlink()
    return bool(others)


class _Encoder(ExitStack):
    """Writes parts, each a video by itself, which take their names once they are whole."""

    def __init__(self, rate: Fraction) -> None:
        super().__init__()
        self._rate, self._stream = rate, cast(Any, None)

    def add(self, part: Path, picture: Picture, is_last: bool) -> None:
        import av

        if self._stream is None:
            temporary = self.enter_context(replacing(part))
            self._container = self.enter_context(av.open(str(temporary), "w"))
            self._stream = self._container.add_stream("libx264", self._rate, _H264)
            codec = self._stream.codec_context
            codec.height, codec.width = picture.shape[:2]
            codec.pix_fmt = "yuv420p"
            # Untagged, players guess the matrix from the picture's size.
            codec.colorspace = codec.color_primaries = codec.color_trc = codec.color_range = _BT709
        frame = av.VideoFrame.from_ndarray(picture, format="rgb24")
        yuv = frame.reformat(format="yuv420p", dst_colorspace="ITU709", dst_color_range="MPEG")
        self._container.mux(self._stream.encode(yuv))
        if is_last:
            self._container.mux(self._stream.encode(None))
            self._stream = None
            self.close()


def _join(parts: list[Path], path: Path, rate: Fraction) -> None:
    """Copies their packets, and encodes nothing again."""
    import av

    options = {} if path.suffix.lower() == ".mkv" else {"movflags": "+faststart"}
    with replacing(path) as temporary, av.open(str(temporary), "w", container_options=options) as whole:
        stream = None
        for number, part in enumerate(parts):
            with av.open(str(part.absolute())) as source:
                stream = stream or whole.add_stream_from_template(source.streams.video[0])
                for packet in source.demux():
                    if packet.pts is not None and packet.dts is not None:
                        later = round(number * PART_FRAMES / rate / packet.time_base)
                        packet.pts, packet.dts, packet.stream = packet.pts + later, packet.dts + later, stream
                        whole.mux(packet)
