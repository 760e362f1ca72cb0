"""Follows the Dockerfile without Docker: its absolute paths are moved under a folder, and FROM is this Python."""

import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

from tests.deploy.files import DEPLOY, ROOT, succeed

_PATHS = re.compile(r"(?<![\w./])/(?=src\b|opt/streamer|var/lib/streamer|tmp/kernels)")
_NO_PRIVILEGES = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
"""Without these, root would write to what is read-only."""


class Image:
    """Once built, all but /tmp and the data folder is read-only, and the sources are gone."""

    def __init__(self, root):
        self.root, self.env = root, {"PATH": os.environ["PATH"], "HOME": str(root / "opt")}
        text = self._moved((DEPLOY / "Dockerfile").read_text().replace("\\\n", " "))
        build, final = (re.findall(r"^([A-Z]+) (.*)", stage, re.MULTILINE) for stage in text.split("\nFROM ")[1:])
        for instruction, argument in build:
            getattr(self, f"_{instruction.lower()}")(argument)
        shutil.rmtree(self._folder)
        succeed("chmod", "-R", "a-w", root / "opt")
        self.final = dict(final)
        for name, value in (setting.split("=") for setting in shlex.split(self.final["ENV"])):
            self.env[name] = value.replace("$PATH", self.env["PATH"])
        (root / "tmp").mkdir()

    def command(self, arguments):
        return [*_NO_PRIVILEGES, *json.loads(self.final["ENTRYPOINT"]), *arguments]

    def remove(self):
        succeed("chmod", "-R", "u+w", self.root)
        shutil.rmtree(self.root)

    def _moved(self, text):
        return _PATHS.sub(f"{self.root}/", text)

    def _workdir(self, folder):
        self._folder = Path(folder)
        self._folder.mkdir(parents=True)

    def _copy(self, argument):
        *sources, target = argument.split()
        for source in sources:
            assert f"!{source}" in (ROOT / ".dockerignore").read_text().split()
            if (ROOT / source).is_dir():
                shutil.copytree(ROOT / source, self._folder / target, ignore=shutil.ignore_patterns("__pycache__"))
            else:
                (self._folder / target / Path(source).name).write_text(self._moved((ROOT / source).read_text()))

    def _run(self, script):
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        succeed("sh", "-c", script, cwd=self._folder, env=os.environ | {"PATH": path}, umask=0o022)
