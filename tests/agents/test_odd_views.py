import json
import os
import random
import subprocess
import sys

from fastapi.testclient import TestClient

from tests.agents.frontends.service.serving import CHAMPION, ROOT, real_views
from tests.agents.odd_views import distort
from zombi_env.agents.frontends.service.app import create_app


def test_a_nearly_real_view_gets_a_move_or_a_422_and_no_index_is_out_of_range():
    rng, client, passed = random.Random(0), TestClient(create_app([CHAMPION])), []
    with client:
        for _ in range(900):
            view = distort(real_views(), rng)
            response = client.post("/v1/move", json={"view": view})
            if response.status_code == 200:
                passed.append(json.dumps(view))
            else:
                assert response.status_code == 422, view
                assert response.json()["field"].startswith("view.")
    assert 100 < len(passed) < 750
    run = subprocess.run(
        [sys.executable, "-m", "tests.agents.odd_views", "5"],
        input="\n".join(passed),
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
    assert 50 < int(run.stdout) < len(passed)
