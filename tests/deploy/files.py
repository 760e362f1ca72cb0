"""The deployment's files, and the programs that read them."""

import subprocess
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"


def read(path):
    return yaml.safe_load(path.read_text())


COMPOSE = read(ROOT / "docker-compose.yml")


def succeed(*command, **options):
    """Run a program, and return what it printed."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
