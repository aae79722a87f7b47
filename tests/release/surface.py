"""What a release offers, as plain data: its public names with their parameters, and its commands' flags."""

import inspect

import wgterrain as wt
from wgterrain.apps.main import app

_SPECIAL = ("__enter__", "__exit__", "_repr_png_")


def _parameters(function):
    """In order, each as its name, its kind and its default."""
    return [
        [one.name, one.kind.name, "required" if one.default is one.empty else _plain(one.default)]
        for one in inspect.signature(function).parameters.values()
    ]


def _plain(default):
    is_plain = isinstance(default, str | int | float | tuple | None)
    return repr(default) if is_plain else type(default).__name__


def _member(kind, name):
    found = inspect.getattr_static(kind, name)
    if isinstance(found, property):
        return "assignable" if found.fset else "attribute"
    return _parameters(getattr(kind, name)) if inspect.isroutine(getattr(kind, name)) else "attribute"


def public_names():
    names = {}
    for name in wt.__all__:
        thing = getattr(wt, name)
        if isinstance(thing, type) and issubclass(thing, Exception):
            names[name] = thing.__base__.__name__
            continue
        names[name] = _parameters(thing)
        members = dir(thing) if isinstance(thing, type) else ()
        for member in members:
            if not member.startswith("_") or member in _SPECIAL:
                names[f"{name}.{member}"] = _member(thing, member)
    return names


def flags():
    """How many values follow each flag of each command."""
    return {
        f"{name} {flag}": 0 if getattr(one, "is_flag", False) else one.nargs
        for name, command in app.commands.items()
        for one in command.params
        for flag in (*one.opts, *one.secondary_opts)
    }
