import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from schemathesis.specs.openapi.checks import response_schema_conformance

from tests.agents.frontends.service.serving import CHAMPION
from zombi_env.agents.frontends.service.app import create_app


@pytest.mark.parametrize("mode", schemathesis.GenerationMode)
def test_no_request_drawn_from_the_schema_gets_a_500(mode):
    schema = schemathesis.openapi.from_asgi("/v1/openapi.json", create_app([CHAMPION, "bloc"]))
    posted = [each.ok() for each in schema.get_all_operations() if each.ok().method == "post"]
    assert "/v1/move" in [operation.path for operation in posted]

    for operation in posted:

        @settings(
            max_examples=30,
            derandomize=True,
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        )
        @given(operation.as_strategy(generation_mode=mode))
        def fuzz(case):
            checks = [schemathesis.checks.not_a_server_error, response_schema_conformance]
            case.call_and_validate(checks=checks)

        fuzz()
