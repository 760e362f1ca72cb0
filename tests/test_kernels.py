import subprocess
import sys

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numba import njit

from harness.commands import environment
from streamer.compiled import kernels
from streamer.compiled.hash_table import KeyIndex, add_key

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


def test_the_cache_follows_the_files_that_a_kernel_imports_and_no_others(tmp_path, monkeypatch):
    def fingerprint_after(name, source):
        (tmp_path / "streamer" / name).write_text(source)
        kernels._fingerprint.cache_clear()
        kernels._read_module.cache_clear()
        return kernels._fingerprint(tmp_path / "streamer/top.py")

    monkeypatch.setattr(kernels, "_ROOT", tmp_path)
    (tmp_path / "streamer/steps").mkdir(parents=True)
    (tmp_path / "streamer/top.py").write_text("from streamer.steps import (\n    middle as m,\n)\n")
    (tmp_path / "streamer/steps/middle.py").write_text("from streamer.bottom import X\n")
    first = fingerprint_after("bottom.py", "X = 1")
    assert first == fingerprint_after("steps/other.py", "Y = 1") != fingerprint_after("bottom.py", "X = 2")


@njit
def added(table, key):
    return add_key(table, len(table), key)


@given(st.lists(st.integers(1, 5) | st.integers(2**64 - 5, 2**64 - 1)))
def test_a_table_of_keys_is_a_set_although_they_collide_and_wrap_around(keys):
    table = np.zeros(11, np.uint64)
    assert [added(table, np.uint64(key)) for key in keys] == [key not in keys[:at] for at, key in enumerate(keys)]


@given(st.lists(st.integers(0, 60), min_size=30))
def test_a_key_index_numbers_keys_as_a_list_does(keys):
    index, distinct = KeyIndex(), list(dict.fromkeys(keys))
    assert index.add(np.array(keys, np.uint64)).tolist() == [distinct.index(key) for key in keys]
    found = index.find(np.arange(70, dtype=np.uint64)).tolist()
    assert found == [distinct.index(key) if key in distinct else -1 for key in range(70)]
