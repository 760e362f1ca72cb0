"""Running streamer's commands, and reading what they print."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import psutil

from streamer.local.kafka import die_with_parent


def environment(**variables):
    return {name: value for name, value in os.environ.items() if not name.startswith("STREAMER_")} | variables


def streamer(*arguments, input=None, check=True, env=None, timeout=180):
    """Run a command to its end."""
    command = [sys.executable, "-m", "streamer", *map(str, arguments)]
    done = subprocess.run(
        command, input=input, capture_output=True, text=True, env=env or environment(), timeout=timeout
    )
    assert not check or done.returncode == 0, done.stderr
    return done


def lines_of(text):
    return [json.loads(line) for line in text.split("\n") if line]


@contextmanager
def interrupted_at_the_end(*arguments, program=(sys.executable, "-m", "streamer"), **options):
    """The process's lines of output. Ctrl-C must then end it and all that it started."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "preexec_fn": die_with_parent}
    process = psutil.Popen([*program, *map(str, arguments)], env=environment(), **pipes, **options)
    try:
        yield process.stdout
        children = process.children(recursive=True)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stdout.read()
        assert process.wait(30) == 0
        assert children and not [child for child in children if child.is_running()]
    finally:
        if process.poll() is None:
            process.kill()


def line_with(lines, text):
    seen = []
    for line in lines:
        if text in line:
            return line
        seen.append(line)
    raise AssertionError("".join(seen))
