"""Makes a command of a typed function. A dataclass parameter stands for its fields, under its `HEADING`."""

import dataclasses
import inspect
import textwrap
from collections.abc import Callable
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, NamedTuple, get_args, get_origin

import click


class Flag(NamedTuple):
    """What a parameter is `Annotated` with. With no names, its own gives them, and a bool has `--no-` too."""

    description: str | None
    metavar: str | None
    names: tuple[str, ...]
    is_positional: bool = False


def flag(description: str | None, metavar: str | None = None, *names: str) -> Flag:
    """One with no description is left out of the help."""
    return Flag(description, metavar, names)


def positional(description: str, metavar: str) -> Flag:
    return Flag(description, metavar, (), is_positional=True)


class _Whole(click.types.IntParamType):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        text: Any = str(value).removesuffix(".0")
        return super().convert(text, param, ctx)


_TYPES = {int: _Whole(), float: click.FLOAT, str: click.STRING, Path: click.Path(path_type=Path)}


def _parameter(one: inspect.Parameter) -> click.Parameter:
    kind, about = get_args(one.annotation)
    if isinstance(kind, UnionType):
        (kind,) = set(get_args(kind)) - {NoneType}
    if is_list := get_origin(kind) is list:
        (kind,) = get_args(kind)
    keys: dict[str, Any] = {"required": True} if one.default is one.empty else {"default": one.default}
    if kind is not bool:
        keys["type"] = tuple(map(_TYPES.get, get_args(kind))) or _TYPES[kind]
    if is_list:
        keys["callback"] = lambda _context, _parameter, values: list(values) or None
    if about.is_positional:
        metavar = about.metavar if "required" in keys else f"[{about.metavar}]"
        return click.Argument([one.name], nargs=-1 if is_list else 1, metavar=metavar, **keys)
    word = one.name.replace("_", "-")
    names = about.names or [f"--{word}/--no-{word}" if kind is bool else f"--{word}"]
    shown = {"help": about.description, "metavar": about.metavar, "hidden": about.description is None}
    return click.Option([one.name, *names], is_flag=kind is bool or None, multiple=is_list, **shown, **keys)


class Command(click.Command):
    """`-h` names the flags, and `--help` describes them. The docstring's later lines are examples."""

    def __init__(self, function: Callable[..., None]) -> None:
        summary, _, self._examples = inspect.cleandoc(function.__doc__ or "").partition("\n\n")
        self._function, self._groups = function, dict[str, Any]()
        self._arguments: list[tuple[str, str]] = []
        self._sections: dict[str, list[click.Option]] = {}
        super().__init__(function.__name__, callback=self._run, help=summary, short_help=summary)
        for name, one in inspect.signature(function).parameters.items():
            if dataclasses.is_dataclass(one.annotation):
                group = self._groups[name] = one.annotation
                for field in inspect.signature(self._groups[name]).parameters.values():
                    self._add(field, getattr(group, "HEADING", "Options"))
            else:
                self._add(one, "Options")
        self._sections = dict(sorted(self._sections.items(), key=lambda section: section[0] != "Options"))
        self.params.append(
            click.Option(["-h"], is_flag=True, is_eager=True, expose_value=False, callback=self._show_briefly)
        )

    def _add(self, one: inspect.Parameter, heading: str) -> None:
        self.params.append(made := _parameter(one))
        if not isinstance(made, click.Option):
            about = get_args(one.annotation)[1]
            self._arguments.append((about.metavar, about.description))
        elif not made.hidden:
            self._sections.setdefault(heading, []).append(made)

    def _run(self, **values: Any) -> None:
        made = {
            name: group(**{field.name: values.pop(field.name) for field in dataclasses.fields(group)})
            for name, group in self._groups.items()
        }
        self._function(**made, **values)

    def format_help_text(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        super().format_help_text(ctx, formatter)
        with formatter.indentation():
            formatter.write_paragraph()
            formatter.write_dl(self._arguments)
        if self._examples:
            formatter.write(f"\n{textwrap.indent(self._examples, '  ')}\n")

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, options in self._sections.items():
            with formatter.section(heading):
                formatter.write_dl([row for one in options if (row := one.get_help_record(ctx))], 32)

    def _show_briefly(self, context: click.Context, _: click.Parameter, is_asked: bool) -> None:
        if is_asked:
            page = context.make_formatter()
            self.format_usage(context, page)
            self.format_help_text(context, page)
            click.echo(page.getvalue())
            for heading, options in self._sections.items():
                names = "  ".join(one.opts[0] for one in options)
                click.echo("\n  ".join([f"{heading}:", *textwrap.wrap(names, 76, break_on_hyphens=False)]))
            click.echo(f"\n{context.command_path} --help says what each flag takes and does.")
            context.exit()
