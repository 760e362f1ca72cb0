"""Workers that start quickly, because they are forked from a process that has already done the slow imports.

Those take nine tenths of a worker's start. The rest is as in a new interpreter, except that what `harness.preloaded`
imports has not seen the worker's environment or patch, and that all such workers have one hash seed.
"""

import multiprocessing
import os
import sys

import psutil

from streamer.local.kafka import die_with_parent

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["harness.preloaded"])


class ForkedPython(psutil.Process):
    """A process that acts as `python -c program arguments` would, with the `poll` and `wait` of a Popen."""

    def __init__(self, program, arguments, env, log):
        self._child = _CONTEXT.Process(target=_run, args=(program, arguments, env, log), daemon=True)
        self._child.start()
        super().__init__(self._child.pid)

    def poll(self):
        return self._child.exitcode

    def wait(self, timeout=None):
        self._child.join(timeout)
        if self.poll() is None:
            raise psutil.TimeoutExpired(timeout, self.pid)
        return self.poll()


def _run(program, arguments, env, log):
    die_with_parent()
    with log.open("ab") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = ["-c", *arguments]
    exec(program, {"__name__": "__main__"})
