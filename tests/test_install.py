"""The package, installed away from the checkout."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.test_local import interrupted_at_the_end, line_with
from tests.rig import environment, lines_of

ROOT = Path(__file__).parent.parent


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, env=environment(), **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.system
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_enrich_and_demo_work_and_streamer_is_the_only_package(tmp_path, origin):
    uv, venv = shutil.which("uv") or "uv", tmp_path / "venv"
    if origin == "wheel":
        run(uv, "build", "--wheel", "--out-dir", tmp_path, ROOT)
    run(uv, "venv", "--python", sys.executable, venv)
    run(uv, "pip", "install", "--python", venv, next(tmp_path.glob("*.whl"), f"git+{ROOT.as_uri()}"))

    (record,) = venv.glob("lib/*/site-packages/streamer-*.dist-info/RECORD")
    assert {line.partition("/")[0] for line in record.read_text().splitlines()} == {
        "..",
        "streamer",
        record.parent.name,
    }
    program = [venv / "bin" / "streamer"]
    (event,) = lines_of(run(*program, "enrich", "--format", "text", input="Terible servce", cwd=tmp_path))
    assert event["sentiment"]["label"] == "negative"
    with interrupted_at_the_end("demo", "--kafka-port", 0, "--http-port", 0, program=program, cwd=tmp_path) as lines:
        assert line_with(lines, "positive") and line_with(lines, "→")
