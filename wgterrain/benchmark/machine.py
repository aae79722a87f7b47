"""What a benchmark was run on, apart from its adapters."""

import os
import platform
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path


def machine() -> dict[str, str | int | None]:
    return {
        "wgterrain": version("wgterrain"),
        "wgpu": version("wgpu"),
        "python": platform.python_version(),
        "system": platform.platform(),
        "cpu": _cpu() or platform.machine(),
        "cores": os.cpu_count(),
    }


def _cpu() -> str:
    """Only on Windows does `platform` know more than the architecture."""
    if sys.platform == "linux":
        return "".join(re.findall(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.M)[:1])
    if sys.platform == "darwin":
        command = "/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string"
        return subprocess.run(command, capture_output=True, text=True).stdout.strip()
    return platform.processor()
