"""One large file, here or on a server, read a part at a time."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from wgterrain.errors import InputError
from wgterrain.sources.client import Attempt, Client, Damaged, host_of

HEAD_BYTES = 1 << 16  # holds the header and the first index of a PMTiles archive or a COG

T = TypeVar("T")
Read = Callable[[int, int], bytes]  # of an offset and a length


def is_address(text: str) -> bool:
    """Mistyped ones too, so that they are never quoted as the name of a file would be."""
    host = re.match(r"([\w-]+(\.[\w-]+)+|localhost)(:\d+)?(?=/)", text)
    return bool(re.search(r"://|^\w{2,}:/|[?&]\w+=", text) or (host and not Path(host[0]).exists()))


class Parts:
    def __init__(self, client: Client, where: str | Path) -> None:
        self._client, self.where = client, where
        self.name = str(where) if isinstance(where, Path) else host_of(where)

    def checked(self, decode: Callable[[Read, int], T]) -> T:
        """What `decode` makes of the file, given a way to read it and its size: -1 if it is missing."""
        if isinstance(self.where, str):
            return self._client.checked(self.name, lambda attempt: decode(*self._remote(attempt)))

        def read(offset: int, length: int) -> bytes:
            file.seek(offset)
            return file.read(max(min(length, size - offset), 0))

        size = self.where.stat().st_size
        try:
            with self.where.open("rb") as file:
                return decode(read, size)
        except Damaged as damage:
            raise InputError(f"{self.name}: {damage}; download or export it again") from None

    def _remote(self, attempt: Attempt) -> tuple[Read, int]:
        address = str(self.where)
        head = attempt.get(address, (0, HEAD_BYTES))
        if head is None:
            return (lambda offset, length: b""), -1
        if not (stated := head.version.partition(" ")[0]).isdecimal():
            raise Damaged("its copy in the cache is damaged")
        size = int(stated)

        def read(offset: int, length: int) -> bytes:
            end = min(offset + length, size)
            if end <= max(len(head.body), offset):
                return head.body[offset:end]
            part = attempt.get(address, (offset, end), head.version)
            if part is None or part.version != head.version:
                raise Damaged("the file changed while it was read")
            return part.body

        return read, size
