"""The service's routes. It keeps nothing between requests."""

import random
from collections.abc import Iterable

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware

from zombi_env.agents.service.gate import Gate
from zombi_env.agents.service.messages import MoveReply, MoveRequest
from zombi_env.agents.service.offer import offer, shipped
from zombi_env.agents.service.refusals import add_refusals
from zombi_env.agents.service.table_talk import table_talk


def create_app(bots: Iterable[str] | None = None, origins: Iterable[str] = ()) -> FastAPI:
    """`bots` are shipped names or NAME=BOT. The first is the default."""
    makers, origins = offer(shipped() if bots is None else bots), list(origins)
    app = FastAPI(title="zombi-env", docs_url=None, redoc_url=None, openapi_url="/v1/openapi.json")
    add_refusals(app)
    app.add_middleware(Gate, origins=origins)
    app.add_middleware(CORSMiddleware, allow_origins=origins, allow_methods=["GET", "POST"])

    @app.get("/v1/health")
    async def health() -> dict[str, str]:
        return {}

    @app.post("/v1/move")
    async def move(asked: MoveRequest) -> MoveReply:
        view = asked.view
        chances = makers[asked.bot or next(iter(makers))](asked.seed).probabilities(view)
        [move] = random.Random(asked.seed).choices(view.legal_moves, chances)
        say, whisper = table_talk(view, move, asked.language)
        return MoveReply(move=move, say=say, whisper=whisper, probabilities=[])

    try:
        from zombi_env.agents.page.routes import page_router
    except ModuleNotFoundError:
        return app
    app.include_router(page_router(makers))
    return app
