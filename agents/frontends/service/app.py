"""The service's routes. It keeps nothing between requests."""

import inspect
import logging
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.middleware.cors import CORSMiddleware
from fastapi.routing import APIRoute
from pydantic import ValidationError
from pydantic_core import to_json

from zombi_env.agents.bots.search.race import ROLLOUTS
from zombi_env.agents.frontends.offer import Offer
from zombi_env.agents.frontends.page.routes import page_router
from zombi_env.agents.frontends.service import refusals
from zombi_env.agents.frontends.service.answers import advise, answer
from zombi_env.agents.frontends.service.gate import Gate, read_host, read_origin
from zombi_env.agents.frontends.service.messages import (
    HintReply,
    HintRequest,
    MoveReply,
    MoveRequest,
    Offered,
    ReactionReply,
    ReactionRequest,
    read_request,
)
from zombi_env.agents.frontends.service.refusals import Refusal, refuse, refuse_fields
from zombi_env.agents.interface.agent import Agent
from zombi_env.agents.interface.guard import Fault, FaultError
from zombi_env.render.table_talk import reaction
from zombi_env.views.checks import FieldError, require
from zombi_env.views.to_sight import default_rules

logger = logging.getLogger(__name__)
REFUSALS: dict[int | str, dict[str, Any]] = {
    403: {
        "model": Refusal,
        "description": "A host or browser origin that the operator has not listed.",
    },
    413: {"model": Refusal, "description": "The body is too large."},
    422: {"model": Refusal, "description": "A field is missing, malformed or impossible."},
}


class _ViewRoute(APIRoute):
    """A route that has its body in the schema, but leaves the reading to `read_request`."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        endpoint: Callable[[Any], Awaitable[Response]] = self.endpoint
        kind = inspect.signature(endpoint).parameters["asked"].annotation

        async def handle(request: Request) -> Response:
            try:
                asked = read_request(kind, await request.body())
            except ValidationError as error:
                return refuse_fields(error.errors(include_url=False, include_input=False))
            return await endpoint(asked)

        return handle


def create_app(
    bots: Iterable[str] | None = None,
    origins: Iterable[str] = (),
    search_budget: int = ROLLOUTS,
    hosts: Iterable[str] | None = None,
    address: str = "http://127.0.0.1:8000",
) -> FastAPI:
    """Build the service. `bots` are shipped names or NAME=BOT, and the first is the default.

    With `hosts`, only requests for those hosts and for loopback names are answered.
    """
    origins, offer = list(map(read_origin, origins)), Offer(bots, search_budget)
    app = FastAPI(
        title="Zombipocalypse bots",
        version="1",
        description="Post what a seat knows, and get its move. Nothing is kept between requests.",
        servers=[{"url": address, "description": "This service, where it listens."}],
        responses=REFUSALS,
        openapi_url="/v1/openapi.json",
        docs_url=None,  # both pages load their scripts from elsewhere
        redoc_url=None,
        exception_handlers=dict.fromkeys(refusals.BAD_INPUT, refusals.refuse_bad_input),
    )
    app.state.offer = offer
    app.add_middleware(
        Gate, origins=origins, hosts=None if hosts is None else set(map(read_host, hosts))
    )
    if origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["GET", "HEAD", "POST"],
            allow_headers=["Authorization"],  # for a proxy that asks for a password
            allow_private_network=True,  # a listed site may reach a service on loopback
        )

    @app.head("/v1/health", status_code=204, include_in_schema=False)
    @app.get("/v1/health", status_code=204)
    async def health() -> Response:
        """Does nothing. The default bot is ready once it answers."""
        return Response(status_code=204)

    @app.get("/v1/bots")
    async def offered() -> Offered:
        """What a request may ask for."""
        return Offered(bots=list(offer.specs), search_budget=search_budget)

    async def consult(asked: MoveRequest, work: Callable[[Agent, Any], bytes]) -> Response:
        """Have the requested bot do `work`, and turn its failure into a 502."""
        require(asked.view.asked == asked.view.seat, "view.question", "must ask the viewer")
        name = offer.choose(asked.bot, asked.budget, asked.events is not None)

        def reply() -> bytes:
            bot, view = offer.make(name, asked.seed, asked.budget), asked.view
            offer.note_unfamiliar(name, bot, view.rules or default_rules(len(view.players)))
            body = work(bot.informed(view, asked.events or [], asked.seed), asked)
            offer.compiled.add(name)
            return body

        try:
            body = reply() if offer.is_quick(name) else await run_in_threadpool(reply)
        except FieldError:
            raise
        except Exception as error:
            logger.exception("bot %r failed", name)
            illegal = isinstance(error, FaultError) and error.fault == Fault.ILLEGAL
            why = f"bot {name!r} failed; the service's log says why"
            return refuse(502, why, "move" if illegal else None)
        return Response(body, media_type="application/json")

    async def move(asked: MoveRequest) -> Response:
        """Post what a seat knows, and get its move."""
        return await consult(asked, answer)

    async def hint(asked: HintRequest) -> Response:
        """Explain a move, or the bot's likeliest, to a learner in that seat."""
        return await consult(asked, advise)

    async def react(asked: ReactionRequest) -> Response:
        """Get a seat's words on something that has just happened to it."""
        words = reaction(asked.view, asked.event, asked.language, asked.seed)
        return Response(to_json({"say": words}), media_type="application/json")

    for route, model in (move, MoveReply), (hint, HintReply), (react, ReactionReply):
        app.router.add_api_route(
            f"/v1/{route.__name__}",
            route,
            methods=["POST"],
            response_model=model,
            responses={502: {"model": Refusal, "description": "An operator's own bot failed."}},
            route_class_override=_ViewRoute,
        )
    app.include_router(page_router(offer))
    return app
