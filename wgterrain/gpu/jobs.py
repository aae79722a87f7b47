"""Programs that run again and again with other numbers. Binding one anew costs more than running it."""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from wgterrain.gpu.commands import Commands
from wgterrain.gpu.device import Buffer, Gpu

Made = TypeVar("Made")


class Jobs:
    """Serves one `Commands` at a time, which is submitted before the next begins."""

    def __init__(self, gpu: Gpu) -> None:
        self._gpu, self._made = gpu, dict[Hashable, tuple[Buffer, Any]]()
        self._commands: Commands | None = None
        self._uses = Counter[Hashable]()

    def __call__(
        self, commands: Commands, key: Hashable, numbers: bytes, make: Callable[[Buffer], Made]
    ) -> Made:
        """What `make` binds to a uniform that holds `numbers`. `key` stands for all else that it needs."""
        if commands is not self._commands:
            self._commands, self._uses = commands, Counter()
        self._uses[key] += 1  # every write comes before the whole submission, so each use has its own uniform
        if (own := (key, self._uses[key])) in self._made:
            self._gpu.write(self._made[own][0], numbers)
        else:
            self._made[own] = (uniform := self._gpu.uniform(numbers)), make(uniform)
        made: Made = self._made[own][1]
        return made
