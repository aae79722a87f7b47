"""Skips for the tests that need what only some machines have."""

import os
import shutil
import sys

import pytest


def posix_only(needs):
    return pytest.mark.skipif(os.name != "posix", reason=f"needs POSIX's {needs}")


def linux_only(needs):
    return pytest.mark.skipif(sys.platform != "linux", reason=f"needs Linux's {needs}")


def lack(what):
    """Skips the test. Under CI, where run.py installs everything, it fails instead."""
    stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    stop(f"needs {what}, which `run.py test` installs on Debian and Ubuntu")


def need_linux_programs(*names):
    if sys.platform != "linux":
        pytest.skip(f"needs Linux's {' and '.join(names)}")
    for name in names:
        if not shutil.which(name):
            lack(name)
