"""A signal during the first compile of the kernels."""

import signal
import subprocess
import sys

import pytest

from harness.commands import environment
from harness.waiting import until
from streamer.local.kafka import die_with_parent, free_port

NEVER_FINISHES = """
import ctypes
from numba.core import event
class Stall(event.Listener):
    def on_start(self, started):
        print("in the compiler", flush=True)
        while True:
            ctypes.CDLL(None).sleep(1000)
    def on_end(self, ended):
        pass
event.register("numba:compile", Stall())
"""
IN_A_CALLBACK = """
import ctypes, signal
from streamer.cli.running import interrupt_on_signals
interrupt_on_signals()
try:
    ctypes.CFUNCTYPE(None)(lambda: signal.raise_signal(signal.SIGINT))()
    while True:
        pass
except KeyboardInterrupt:
    print("interrupted")
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_worker_that_is_compiling(rig, tmp_path, number):
    rig.quick = False  # A forked worker would have the kernels already.
    rig.env["NUMBA_CACHE_DIR"] = str(tmp_path / "kernels")
    worker = rig.worker(patch=NEVER_FINISHES, wait=False)
    until(lambda: "in the compiler" in worker.log())
    worker.signal(number)
    assert worker.exit_status() == 0 and "Traceback" not in worker.log()


def test_ctrl_c_ends_a_demo_that_is_compiling_and_nothing_is_kept(tmp_path):
    program = f"{NEVER_FINISHES}\nfrom streamer.cli import main\nmain()"
    command = [sys.executable, "-c", program, "demo", "--kafka-port", str(free_port()), "--http-port", "0"]
    env = environment(NUMBA_CACHE_DIR=str(tmp_path / "kernels"), TMPDIR=str(tmp_path))
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, preexec_fn=die_with_parent) as demo:
        try:
            assert demo.stdout.readline() == b"in the compiler\n" and list(tmp_path.glob("streamer-demo-*"))
            demo.send_signal(signal.SIGINT)
            assert demo.wait(60) == 0 and not list(tmp_path.glob("streamer-demo-*"))
        finally:
            demo.kill()


def test_ctrl_c_is_not_lost_in_a_callback_from_the_compiler():
    done = subprocess.run([sys.executable, "-c", IN_A_CALLBACK], capture_output=True, timeout=30, check=True)
    assert (done.stdout, done.stderr) == (b"interrupted\n", b"")
