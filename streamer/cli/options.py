"""This module makes flags, STREAMER_* variables and settings-file keys from the dataclasses in `streamer.settings`.

It uses click alone, because typed-settings, the lightest settings library, reads no secret from a file and accepts a
flag given twice, while pydantic-settings and click-extra take longer to import than `--help` takes to run.
"""

import dataclasses
import functools
import sys
import typing
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

_TYPES: dict[Any, Any] = {Path: click.Path(path_type=Path), int: click.IntRange(min=0)}
_PRECEDENCE: dict[Any, int] = {
    ParameterSource.DEFAULT_MAP: 1,
    ParameterSource.ENVIRONMENT: 2,
    ParameterSource.COMMANDLINE: 3,
}

files_argument = click.argument(
    "paths",
    metavar="[FILE]...",
    nargs=-1,
    type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path),
)


class Option(click.Option):
    """This click option refuses two different values where it takes one. Click's own silently keeps the last."""

    def add_to_parser(self, parser: Any, ctx: click.Context) -> None:
        """Have the parser collect every value that is given, rather than the last."""
        if self.multiple:
            super().add_to_parser(parser, ctx)
        elif self.is_flag:
            for flags, value in ((self.opts, True), (self.secondary_opts, False)):
                parser.add_option(self, flags, self.name, action="append_const", const=value)
        else:
            parser.add_option(self, self.opts, self.name, action="append")

    def consume_value(self, ctx: click.Context, opts: Mapping[str, Any]) -> Any:
        """Return the one value that was given. Raises click.UsageError if there were two."""
        if not self.multiple and self.name and isinstance(given := opts.get(self.name), list):
            first, *others = dict.fromkeys(given)
            if others:
                name = "/".join(self.opts + self.secondary_opts)
                raise click.UsageError(f"{name} takes one value, but was given two.", ctx)
            opts = {self.name: first}
        return super().consume_value(ctx, opts)


def option(flag: str, *names: str, **details: Any) -> Decorator:
    """Declare a click option that can also be set by its STREAMER_* variable."""
    variable = "STREAMER_" + flag.partition("/")[0].removeprefix("--").replace("-", "_").upper()
    return click.option(flag, *names, cls=Option, envvar=variable, **details)


def json_unless_terminal(what: str) -> Decorator:
    """Declare `--json/--no-json`, which is passed as `as_json` and is on by default unless output is a terminal."""
    return option(
        "--json/--no-json",
        "as_json",
        default=None,
        callback=lambda context, parameter, chosen: not sys.stdout.isatty() if chosen is None else chosen,
        help=f"Whole {what} as JSON Lines. Default: unless on a terminal.",
    )


def settings(name: str, group: type, *, without: tuple[str, ...] = ()) -> Decorator:
    """Give a command an option for each field of a settings class, and pass it the instance as `name`."""
    fields = [field for field in dataclasses.fields(group) if field.name not in without]

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(command)
        def with_settings(**values: Any) -> Any:
            chosen = {field.name: _value(field, values) for field in fields}
            return command(**values, **{name: group(**chosen)})

        for field in reversed(fields):
            flag = "--" + field.name.replace("_", "-")
            if field.metadata["secret"]:
                secret_file = click.Path(exists=True, dir_okay=False, path_type=Path)
                option(f"{flag}-file", type=secret_file, help="The same, from a file.")(with_settings)
            option(flag, **_details(field))(with_settings)
        return with_settings

    return decorate


def from_toml(group: type, section: dict[str, Any]) -> Any:
    """Make an instance of a settings class from a section of the settings file. Raises click.BadParameter."""
    values = {}
    for field in (field for field in dataclasses.fields(group) if field.name in section):
        details, given = _details(field), section[field.name]
        convert = click.types.convert_type(details["type"])
        many = given if isinstance(given, list) else [given]
        values[field.name] = tuple(map(convert, many)) if details["multiple"] else convert(given)
    return group(**values)


def _value(field: dataclasses.Field[Any], values: dict[str, Any]) -> Any:
    """Take a field's value out of the options. A secret is read from its file, unless a higher source gave it too."""
    value, file = values.pop(field.name), values.pop(f"{field.name}_file") if field.metadata["secret"] else None
    if file and _precedence(f"{field.name}_file") >= _precedence(field.name):
        return file.read_text().rstrip("\r\n")
    return value


def _precedence(name: str) -> int:
    return _PRECEDENCE.get(click.get_current_context().get_parameter_source(name), 0)


def _details(field: dataclasses.Field[Any]) -> dict[str, Any]:
    kind: Any = field.type
    multiple = typing.get_origin(kind) is tuple
    if multiple or type(None) in typing.get_args(kind):
        kind = typing.get_args(kind)[0]
    details = {"help": field.metadata["help"], "metavar": field.metadata["metavar"], "default": field.default}
    if kind is bool:
        return details | {"is_flag": True}
    if typing.get_origin(kind) is typing.Literal:
        if details["metavar"]:
            details["help"] += f" One of: {', '.join(typing.get_args(kind))}."
        kind = click.Choice(typing.get_args(kind), case_sensitive=False)
    return details | {"type": _TYPES.get(kind, kind), "multiple": multiple, "show_default": bool(field.default)}
