"""This module reads the TOML settings file: defaults for any option, and `[[inputs]]` for further topics of posts."""

import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from streamer.cli.options import from_toml, option, settings
from streamer.errors import StreamerError
from streamer.settings import Cluster, Layout

_INPUTS = "streamer.inputs"


def cluster_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Pass the command its `cluster`, and let it take `--config`."""
    config = option(
        "--config",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        is_eager=True,
        expose_value=False,
        callback=_load,
        help="A TOML file of settings. Flags and variables override it.",
    )
    return config(settings("cluster", Cluster)(command))


def configured_inputs() -> dict[str, Layout]:
    """Return the layout of each topic that the settings file lists under `[[inputs]]`."""
    inputs: dict[str, Layout] = click.get_current_context().meta.get(_INPUTS, {})
    return inputs


def _load(context: click.Context, parameter: click.Parameter, path: Path | None) -> None:
    if path is None:
        return
    import tomllib

    try:
        values = _with_underscores(tomllib.loads(path.read_text("utf-8-sig")))
        sections = values.pop("inputs", [])
        _refuse_unknown(values, _all_keys(context.find_root().command))
        context.meta[_INPUTS] = _inputs(sections if isinstance(sections, list) else [sections])
    except (ValueError, click.BadParameter) as error:
        raise StreamerError(f"{path}: {error}") from None
    context.default_map = {
        option.name: [values[key]] if option.multiple and not isinstance(values[key], list) else values[key]
        for key, option in _options(context.command).items()
        if key in values and option.name
    }


def _inputs(sections: list[Any]) -> dict[str, Layout]:
    inputs = {}
    for section in sections:
        values = _with_underscores(section) if isinstance(section, dict) else {}
        if not isinstance(topic := values.pop("topic", None), str) or topic in inputs:
            raise ValueError("each [[inputs]] table needs a topic of its own")
        _refuse_unknown(values, {field.name for field in dataclasses.fields(Layout)})
        inputs[topic] = from_toml(Layout, values)
    return inputs


def _with_underscores(section: dict[str, Any]) -> dict[str, Any]:
    return {name.lower().replace("-", "_"): value for name, value in section.items()}


def _refuse_unknown(values: dict[str, Any], known: set[str]) -> None:
    if unknown := sorted(values.keys() - known):
        raise ValueError(f"there is no setting {unknown[0]!r}")


def _options(command: click.Command) -> dict[str, click.Option]:
    """Return a command's options by their keys in the file."""
    return _with_underscores({p.opts[0].lstrip("-"): p for p in command.params if isinstance(p, click.Option)})


def _all_keys(command: click.Command) -> set[str]:
    """Return the keys of a command and all those under it, so that one file can serve them all."""
    inner = command.commands.values() if isinstance(command, click.Group) else ()
    return set(_options(command)).union(*map(_all_keys, inner))
