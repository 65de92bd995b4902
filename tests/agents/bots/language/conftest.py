import pytest

from tests.agents.bots.language.stand_in import standing_in


@pytest.fixture
def server(tmp_path):
    with standing_in(tmp_path) as server:
        yield server
