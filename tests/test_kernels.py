import subprocess
import sys

from harness.commands import environment

ON_A_FULL_DISK = """
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
from streamer.compiled.kernels import kernel
print(kernel(lambda number: number + 1)(6))
"""


def test_a_kernel_runs_although_its_machine_code_cannot_be_kept(tmp_path):
    (program := tmp_path / "program.py").write_text(ON_A_FULL_DISK)
    env = environment(NUMBA_CACHE_DIR=str(tmp_path / "kernels"))
    done = subprocess.run([sys.executable, program], env=env, capture_output=True, text=True, check=False)
    assert done.stdout == "7\n", done.stderr
