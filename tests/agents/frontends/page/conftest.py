import pytest

from tests.agents.frontends.page.browser import chromium, serving


@pytest.fixture(scope="module")
def server():
    with serving("novice=bloc,random") as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser
