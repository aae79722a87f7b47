"""The `wgterrain` command: its subcommands, its notices and its exit status."""

import atexit
import errno
import gc
import logging
import os
import re
import signal
import sys
from collections.abc import Sequence
from typing import Any

import click

from wgterrain.apps.bench import bench
from wgterrain.apps.export import export
from wgterrain.apps.fetch import fetch, name_bare_drape
from wgterrain.apps.info import info
from wgterrain.apps.map_options import spell_out
from wgterrain.apps.options import join_cell_sizes
from wgterrain.apps.render import render
from wgterrain.apps.view import view
from wgterrain.errors import DeviceError, InputError


class _Commands(click.Group):
    def resolve_command(self, ctx: click.Context, args: list[str]) -> tuple[Any, Any, list[str]]:
        if args[0] not in self.commands and os.path.exists(args[0]):  # noqa: PTH110 (no name makes it raise)
            name = click.format_filename(args[0])
            ctx.fail(f"{name} is an INPUT; put a command before it: view, render, export or info")
        return super().resolve_command(ctx, args)


app = _Commands(
    commands=[view, render, fetch, export, bench, info],
    help="Draws terrain, in a window or into files.",
    epilog="To see the demo, run wgterrain view. After a command, -h names its flags.",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
click.version_option(package_name="wgterrain", message="wgterrain %(version)s")(app)


class _Notices(logging.Handler):
    """Prints each notice once, however often its cause is met."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        # In the window, these answer what the user has just done.
        if message not in self._said or record.name.startswith("wgterrain.viewer"):
            self._said.add(message)
            # Looked up each time, because a progress bar stands in for stderr while it runs.
            print(f"wgterrain: {message}", file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs a command and returns its exit status: 2 for bad input or usage, 1 for any other failure."""
    log, notices = logging.getLogger("wgterrain"), _Notices()
    level = log.level
    log.addHandler(notices)
    log.setLevel(logging.INFO)
    on_term = signal.signal(signal.SIGTERM, signal.default_int_handler)  # ends as cleanly as Ctrl-C
    if arguments is None:  # the process is ours: searching the imports for garbage takes a tenth of a start
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    typed = list(sys.argv[1:] if arguments is None else arguments)
    try:
        with app.make_context("wgterrain", spell_out(join_cell_sizes(name_bare_drape(typed)))) as context:
            app.invoke(context)
    except click.exceptions.Exit:
        return 0
    except click.UsageError as error:
        error.show()
        return 2
    except KeyboardInterrupt:
        print("wgterrain: stopped", file=sys.stderr)
        return 1
    except Exception as error:
        if os.environ.get("WGTERRAIN_TRACEBACK"):
            raise
        print(f"wgterrain: error: {_explain(error, typed)}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    finally:
        log.removeHandler(notices)
        log.setLevel(level)
        signal.signal(signal.SIGTERM, on_term)
    return 0


def _explain(error: Exception, typed: list[str]) -> str:
    if isinstance(error, InputError | DeviceError):
        # The library names a value by its keyword, or by the scene file whose key it replaced.
        found = re.match(r"(?:.*\.toml: )?(?:settings |camera )?(\w+)(?=:| is )", str(error))
        option = "--" + found[1].replace("_", "-") if found else ""
        if found and option in (word.partition("=")[0] for word in typed):
            return f"{option}{str(error)[found.end() :]}"
        return str(error)
    if isinstance(error, MemoryError):
        return "out of memory; ask for a smaller --size or a larger error, or close other programs"
    if isinstance(error, OSError):
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        cause = ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
        return cause + ("; make room, then run the same command again" if full else "")
    return f"{type(error).__name__}: {error}; set WGTERRAIN_TRACEBACK=1 to see where, and please report it"
