import os
import subprocess
import sys
import time

import pytest

from zombi_env.engine.jit import cache
from zombi_env.engine.jit.decorators import INTERPRETED

pytestmark = pytest.mark.skipif(INTERPRETED, reason="nothing is compiled")
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")

CALLEE = """
from constants import BONUS
from zombi_env.compiled import rule

@rule
def worth(numbers):
    return numbers[1] + BONUS
"""
CALLER = """
import sys
import numpy as np
import callee
from zombi_env.compiled import entry

@entry
def total(numbers):
    return callee.worth(numbers)

for step in sys.argv[1:]:
    print(total(np.arange(20)[:: int(step)]))
"""


class Program:
    """A compiled function in three files, run by a user whose home is `home`."""

    def __init__(self, folder):
        self.folder, self.home = folder, folder / "home"
        for name, source in {"constants": "BONUS = 100", "callee": CALLEE, "main": CALLER}.items():
            (folder / f"{name}.py").write_text(source)

    def start(self, *steps):
        env = {k: v for k, v in os.environ.items() if "CACHE" not in k}
        env |= {"HOME": str(self.home), "USERPROFILE": str(self.home), "TMPDIR": str(self.folder)}
        if sys.platform != "linux":  # where the default folder is elsewhere
            env["XDG_CACHE_HOME"] = str(self.home / ".cache")
        command = [sys.executable, "-B", self.folder / "main.py", *map(str, steps)]
        return subprocess.Popen(command, env=env, stdout=-1, stderr=-1, text=True)

    def run(self, *steps):
        """What it printed, and whether it had to compile."""
        printed, errors = (process := self.start(*steps)).communicate()
        assert process.returncode == 0, errors
        return list(map(int, printed.split())), "compiling" in errors


def test_code_is_compiled_once_and_again_when_a_callee_or_constant_changes(tmp_path):
    program = Program(tmp_path)
    assert program.run(1) == ([101], True)
    assert program.run(1) == ([101], False)
    (tmp_path / "callee.py").write_text(CALLEE.replace("[1]", "[2]"))
    assert program.run(1) == ([102], True)
    (tmp_path / "constants.py").write_text("BONUS = 200")
    assert program.run(1) == ([202], True)


LAYOUT = """
from ctypes import Structure
from zombi_env.compiled import Int64, reader, struct

@struct
class Pair(Structure):
    first: Int64
    wanted: Int64

as_pair = reader(Pair)
"""
READS_A_STRUCT = """
from constants import as_pair
from zombi_env.compiled import rule

@rule
def worth(numbers):
    return as_pair(numbers).wanted
"""


def test_a_field_added_to_a_struct_compiles_its_readers_again(tmp_path):
    program = Program(tmp_path)
    (tmp_path / "callee.py").write_text(READS_A_STRUCT)
    (tmp_path / "constants.py").write_text(LAYOUT)
    assert program.run(1) == ([1], True)
    assert program.run(1) == ([1], False)
    (tmp_path / "constants.py").write_text(LAYOUT.replace("wanted", "added: Int64\n    wanted"))
    assert program.run(1) == ([2], True)


def test_a_numba_without_the_private_parts_compiles_every_time(tmp_path):
    program = Program(tmp_path)
    other_numba = "import numba.core.caching as c\ndel c.IndexDataCacheFile._load_data\n"
    (tmp_path / "main.py").write_text(other_numba + CALLER)
    assert [program.run(1), program.run(1)] == [([101], True)] * 2


def test_processes_that_compile_at_once_all_keep_their_code_and_a_cut_file_heals(tmp_path):
    program = Program(tmp_path)
    both = [program.start(1), program.start(3)]  # a contiguous array and one that is not
    assert [process.communicate()[0] for process in both] == ["101\n", "103\n"]
    assert program.run(3, 1) == ([103, 101], False)
    file = next(program.home.rglob("*.nbc"))
    file.write_bytes(file.read_bytes()[:100])
    assert program.run(3, 1) == ([103, 101], True)


@posix
def test_a_home_that_cannot_be_written_still_compiles_once(tmp_path):
    program = Program(tmp_path)
    program.home.write_text("a file, since permissions do not stop root")
    assert program.run(1) == ([101], True)
    assert program.run(1) == ([101], False)

    (tmp_path / f"zombi-env-{os.getuid()}").chmod(0o777)  # others could have planted code there
    printed, errors = program.start(1).communicate()
    assert printed == "101\n"
    assert "at every start until NUMBA_CACHE_DIR" in errors


def test_numbas_variable_names_the_folder_before_the_xdg_one(tmp_path, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    for variable in ("XDG_CACHE_HOME", "NUMBA_CACHE_DIR"):
        monkeypatch.setenv(variable, str(tmp_path / variable))
        assert cache.root.__wrapped__() == tmp_path / variable / "zombi-env"


def test_only_long_unused_folders_of_ours_are_pruned(tmp_path):
    ages = {"0" * 16: cache.KEEP_DAYS + 1, "a" * 16: cache.KEEP_DAYS - 1, "notes": 1000}
    for name, days in ages.items():
        (tmp_path / name / "engine").mkdir(parents=True)
        os.utime(tmp_path / name, (time.time() - days * 24 * 3600,) * 2)
    cache.prune(tmp_path)
    assert {folder.name for folder in tmp_path.iterdir()} == {"a" * 16, "notes"}


def test_using_a_folder_keeps_it_and_compiling_prunes_the_rest(tmp_path):
    program = Program(tmp_path)
    stale = program.home / ".cache" / "zombi-env" / ("0" * 16)
    stale.mkdir(parents=True)
    os.utime(stale, (0, 0))
    program.run(1)
    (used,) = {file.parent for file in stale.parent.rglob("*.nbc")}
    assert not stale.exists()
    os.utime(used, (0, 0))
    assert program.run(1, 3) == ([101, 103], True)
    assert len(list(used.rglob("*.nbc"))) == 2


HELPERS = """
import numba, numpy as np
from zombi_env.engine.jit.primitives import matching, nth_bit

pick = numba.njit(lambda bits, skip: nth_bit(bits, skip))
find = numba.njit(lambda rows, count, value: matching(rows, 2, 5, count, value))
luck = np.random.default_rng(0)
for bits in luck.integers(1, 2**63, 50).tolist():
    members = [bit for bit in range(63) if bits >> bit & 1]
    assert [pick(bits, skip) for skip in range(len(members))] == members
    rows = luck.integers(-1, 2, (16, 5), np.int8)
    for count in range(6, 17):
        wanted = sum(1 << row for row in range(count) if rows[row, 2] == -1)
        assert find(rows, count, -1) == matching(rows, 2, 5, count, -1) == wanted
"""


@pytest.mark.parametrize("processor", [{}, {"NUMBA_CPU_NAME": "generic"}])
def test_machine_code_helpers_agree_with_plain_python_on_any_processor(processor):
    subprocess.run([sys.executable, "-c", HELPERS], env=os.environ | processor, check=True)
