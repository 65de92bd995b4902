"""The service's routes. It keeps nothing between requests."""

import logging
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.middleware.cors import CORSMiddleware
from fastapi.routing import APIRoute
from pydantic import ValidationError

from zombi_env.agents.page.routes import page_router
from zombi_env.agents.search.race import ROLLOUTS
from zombi_env.agents.service.answers import answer
from zombi_env.agents.service.gate import Gate, read_origin
from zombi_env.agents.service.messages import MoveReply, MoveRequest, Offered, read_request
from zombi_env.agents.service.offer import Offer
from zombi_env.agents.service.refusals import Refusal, add_refusals, refuse, refuse_fields
from zombi_env.views.checks import require

logger = logging.getLogger(__name__)
REFUSALS: dict[int | str, dict[str, Any]] = {
    403: {"model": Refusal, "description": "A browser origin that the operator has not listed."},
    413: {"model": Refusal, "description": "The body is too large."},
    422: {"model": Refusal, "description": "A field is missing, malformed or impossible."},
}


class _MoveRoute(APIRoute):
    """A route that has its body in the schema, but leaves the reading to `read_request`."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        endpoint: Callable[[MoveRequest], Awaitable[Response]] = self.endpoint

        async def handle(request: Request) -> Response:
            try:
                asked = read_request(await request.body())
            except ValidationError as error:
                return refuse_fields(error.errors(include_url=False, include_input=False))
            return await endpoint(asked)

        return handle


def create_app(
    bots: Iterable[str] | None = None, origins: Iterable[str] = (), search_budget: int = ROLLOUTS
) -> FastAPI:
    """`bots` are shipped names or NAME=BOT, and the first is the default."""
    origins, offer = list(map(read_origin, origins)), Offer(bots, search_budget)
    app = FastAPI(
        title="Zombipocalypse bots",
        version="1",
        responses=REFUSALS,
        openapi_url="/v1/openapi.json",
        docs_url=None,  # both pages load their scripts from elsewhere
        redoc_url=None,
    )
    add_refusals(app)
    app.add_middleware(Gate, origins=origins)
    if origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["GET", "POST"],
            allow_private_network=True,  # a listed site may reach a service on loopback
        )

    @app.get("/v1/health", status_code=204)
    async def health() -> Response:
        """Does nothing. The bots are ready once it answers."""
        return Response(status_code=204)

    @app.get("/v1/bots")
    async def offered() -> Offered:
        """What a request may ask for."""
        return Offered(bots=list(offer.makers), search_budget=search_budget)

    async def move(asked: MoveRequest) -> Response:
        """Post what a seat knows, and get its move."""
        require(asked.view.asked == asked.view.seat, "view.question", "must ask the viewer")
        name = offer.choose(asked.bot, asked.budget)

        def reply() -> bytes:
            return answer(offer.make(name, asked.seed, asked.budget), asked)

        try:
            # A quick bot is done before a thread could be handed the work.
            body = reply() if name in offer.quick else await run_in_threadpool(reply)
        except Exception:
            logger.exception("bot %r failed", name)
            return refuse(502, f"bot {name!r} failed; the service's log says why")
        return Response(body, media_type="application/json")

    app.router.add_api_route(
        "/v1/move",
        move,
        methods=["POST"],
        response_model=MoveReply,
        responses={502: {"model": Refusal, "description": "An operator's own bot failed."}},
        route_class_override=_MoveRoute,
    )
    app.include_router(page_router(offer.makers))
    return app
