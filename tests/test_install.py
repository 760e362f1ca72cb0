"""The package, installed away from the checkout."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from harness.commands import environment, interrupted_at_the_end, line_with, lines_of

pytestmark = pytest.mark.system

ROOT = Path(__file__).parent.parent
UV = shutil.which("uv") or "uv"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, env=environment(), **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def installed(package, folder):
    """The programs of a new environment, to which the package adds no top-level name but streamer."""
    venv = folder / "venv"
    run(UV, "venv", "--python", sys.executable, venv)
    run(UV, "pip", "install", "--python", venv, package)
    (record,) = venv.glob("lib/*/site-packages/streamer-*.dist-info/RECORD")
    names = {line.partition("/")[0] for line in record.read_text().splitlines()}
    assert names == {"..", "streamer", record.parent.name}
    return venv / "bin"


def test_an_install_from_git_has_both_models_whole(tmp_path):
    python = installed(f"git+{ROOT.as_uri()}", tmp_path) / "python"
    found = run(python, "-c", "import streamer; print(*streamer.Enricher().model_info()['labels'])", cwd=tmp_path)
    assert "negative" in found.split()


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    run(UV, "build", "--wheel", "--out-dir", folder := tmp_path_factory.mktemp("wheel"), ROOT)
    return next(folder.glob("*.whl"))


def test_the_wheel_has_the_models_with_their_cards_and_notices_but_no_recipe(wheel):
    with zipfile.ZipFile(wheel) as archive:
        shipped = {name.removeprefix("streamer/") for name in archive.namelist() if name.startswith("streamer/models/")}
    files = [path for path in ROOT.glob("models/*/*") if path.is_file() and path.suffix != ".pyc"]
    assert shipped == {path.relative_to(ROOT).as_posix() for path in files}
    assert {"models/spelling/CARD.md", "models/spelling/NOTICES.txt", "models/sentiment/CARD.md"} < shipped
    assert not [name for name in shipped if name.endswith(".py")]


def test_enrich_and_demo_work_from_a_wheel(wheel, tmp_path):
    program = [installed(wheel, tmp_path) / "streamer"]
    (event,) = lines_of(run(*program, "enrich", "--format", "text", input="Terible servce", cwd=tmp_path))
    assert event["sentiment"]["label"] == "negative"
    with interrupted_at_the_end("demo", "--kafka-port", 0, "--http-port", 0, program=program, cwd=tmp_path) as lines:
        assert line_with(lines, "positive") and line_with(lines, "→")
