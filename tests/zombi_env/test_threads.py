import builtins
import os
import sys

import pytest

from zombi_env.core.threads import all_cores

QUOTA_FILE = "/sys/fs/cgroup/cpu.max"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has control groups")
@pytest.mark.parametrize(("quota", "cores"), [("max", 8), ("250000", 3), ("1600000", 8)])
def test_cores_are_limited_by_affinity_and_by_a_containers_quota(
    quota, cores, tmp_path, monkeypatch
):
    stand_in = tmp_path / "cpu.max"
    stand_in.write_text(f"{quota} 100000")

    def redirected(function):
        return lambda path, *a, **k: function(stand_in if path == QUOTA_FILE else path, *a, **k)

    monkeypatch.delenv("LOKY_MAX_CPU_COUNT", raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)))
    monkeypatch.setattr(os.path, "exists", redirected(os.path.exists))
    monkeypatch.setattr(builtins, "open", redirected(open))
    assert all_cores() == cores
