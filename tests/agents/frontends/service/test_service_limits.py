import contextlib
import http.client
import json
import random

import pytest

from tests.agents.frontends.service.serving import plain_view, served
from zombi_env.agents.frontends.service.app import create_app
from zombi_env.agents.frontends.service.gate import MAX_BODY, MAX_DEPTH, shape


@pytest.fixture(scope="module")
def address():
    with served(create_app(["bloc"], search_budget=20)) as address:
        yield address


@pytest.fixture
def connection(address):
    made = http.client.HTTPConnection(address.removeprefix("http://"), timeout=60)
    with contextlib.closing(made):
        yield made


def reply(connection):
    response = connection.getresponse()
    return response.status, json.load(response)


def post(connection, body, path="/v1/move"):
    connection.request("POST", path, body)
    return reply(connection)


LIMITS = [("/v1/move", MAX_BODY), ("/v1/page/anything", MAX_BODY)]


@pytest.mark.parametrize(("path", "limit"), LIMITS)
def test_a_large_body_is_refused_before_any_of_it_is_sent(connection, path, limit):
    connection.request("POST", path, headers={"content-length": str(limit + 1)})
    status, refusal = reply(connection)
    assert status == 413
    assert f"{limit:,} bytes" in refusal["detail"]


@pytest.mark.parametrize(("path", "limit"), LIMITS)
def test_a_chunked_body_is_refused_before_it_ends(connection, path, limit):
    connection.request("POST", path, headers={"transfer-encoding": "chunked"})
    for size in (limit // 2, limit // 2, 1):
        connection.send(b"%x\r\n%s\r\n" % (size, b" " * size))
    assert reply(connection)[0] == 413


def test_a_body_at_the_limit_is_answered(connection):
    body = json.dumps({"view": plain_view()}).encode().ljust(MAX_BODY)
    assert post(connection, body)[0] == 200
    assert post(connection, iter([body[:99], body[99:]]))[0] == 200
    assert post(connection, b" " * MAX_BODY, "/v1/page/anything")[0] in (404, 405)


@pytest.mark.parametrize("path", ["/v1/move", "/v1/page/anything"])
@pytest.mark.parametrize("levels", [MAX_DEPTH + 1, 100_000])
def test_deep_nesting_is_refused(connection, path, levels):
    status, refusal = post(connection, b"[" * levels + b"]" * levels, path)
    assert (status, refusal["detail"]) == (422, "body: nests deeper than the limit of 16")


def test_depth_is_exact_whatever_the_strings_hold():
    rng = random.Random(0)

    def text():
        return "".join(rng.choices('[]{}"\\я', k=rng.randrange(6)))

    for levels in list(range(20)) * 20:
        value = text()
        for _ in range(levels):
            value = rng.choice([[text(), value, text()], {text(): value}])
        assert shape(json.dumps(value, ensure_ascii=False).encode())[0] == levels


def test_a_search_budget_over_the_operators_is_refused(connection):
    assert post(connection, json.dumps({"view": plain_view(), "budget": 20}))[0] == 200
    refusal = {"detail": "budget: is over the limit of 20", "field": "budget"}
    assert post(connection, json.dumps({"view": plain_view(), "budget": 21})) == (422, refusal)
