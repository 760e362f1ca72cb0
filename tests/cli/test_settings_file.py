"""The settings file's keys are the flags' names, and it gives way to variables and flags."""

import click
import pytest
from click.testing import CliRunner

from streamer.cli.options import json_unless_terminal
from streamer.cli.settings_file import cluster_options


@click.command()
@json_unless_terminal("settings")
@cluster_options
def show(as_json, cluster):
    print(as_json, cluster.sasl_password)


@pytest.mark.parametrize(
    ("toml", "variables", "flags", "shown"),
    [
        ("json = false", {}, [], "False None"),
        ('sasl-password-file = "secret"', {}, [], "True filed"),
        ('sasl-password-file = "secret"', {"STREAMER_SASL_PASSWORD": "variable"}, [], "True variable"),
        ("", {"STREAMER_SASL_PASSWORD_FILE": "secret"}, ["--sasl-password", "flag"], "True flag"),
        ("", {"STREAMER_SASL_PASSWORD": "variable"}, ["--sasl-password-file", "secret"], "True filed"),
    ],
)
def test_a_flag_overrides_a_variable_which_overrides_the_file(tmp_path, monkeypatch, toml, variables, flags, shown):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "secret").write_text("filed\n")
    (tmp_path / "a.toml").write_text(toml)
    assert CliRunner().invoke(show, ["--config", "a.toml", *flags], env=variables).output == f"{shown}\n"
