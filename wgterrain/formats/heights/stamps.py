"""Telling whether files still hold what was read from them, without reading them again."""

import os
import sys
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

SAMPLES = 8
SAMPLE_BYTES = 4096

Stamps = dict[str, list[int]]  # by real path


def stamp(files: Iterable[Path]) -> Stamps:
    """Changes when one of `files` is written, replaced or removed, even if its date is then put back.

    Some of the bytes are in it too, for the file systems that keep coarse times, or no time of change.
    """
    stamps = {}
    for name in sorted(set(map(os.path.realpath, files))):
        with suppress(OSError):
            if Path(name).is_file():  # opening a pipe would wait
                with Path(name).open("rb", buffering=0) as file:
                    status, checksum = os.fstat(file.fileno()), 0
                    for start in range(0, status.st_size, max(status.st_size // SAMPLES, SAMPLE_BYTES)):
                        file.seek(start)
                        checksum = zlib.crc32(file.read(SAMPLE_BYTES), checksum)
                    stamps[name] = [status.st_size, status.st_mtime_ns, change_time(Path(name)), checksum]
    return stamps


if sys.platform == "win32":

    def change_time(path: Path) -> int:
        """FILE_BASIC_INFO's ChangeTime, which Python does not give: `st_ctime` is the time of creation."""
        import ctypes
        import msvcrt

        basic_info = (ctypes.c_int64 * 5)()
        with suppress(OSError), path.open("rb", buffering=0) as file:  # a folder cannot be opened
            handle = ctypes.c_void_p(msvcrt.get_osfhandle(file.fileno()))
            ctypes.windll.kernel32.GetFileInformationByHandleEx(
                handle, 0, basic_info, ctypes.sizeof(basic_info)
            )
        return int(basic_info[3])

else:

    def change_time(path: Path) -> int:
        return path.stat().st_ctime_ns
