"""The table's routes. They are internal: only the page that ships with them uses them."""

import functools
import io
import json
import mimetypes
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from pydantic import Field
from starlette.exceptions import HTTPException

from spin_env.core.errors import SpinError, whole_number
from spin_env.core.game import ALL_SEATS, Game
from spin_env.experiments.table.guard import Guard, refuse
from spin_env.experiments.table.lobby import Lobby
from spin_env.experiments.table.refusal import Refusal
from spin_env.experiments.table.replay_steps import ReplaySteps
from spin_env.experiments.table.scene import Json, catalog
from spin_env.files.schema import Schema
from spin_env.games.duel.display.art import card_art
from spin_env.games.duel.game import Duel
from spin_env.replays.replay import Replay

_STATIC = Path(__file__).with_name("static")
_ART_SIZE = (144, 76)  # drawn at twice this, for sharp screens

mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise, and modules then fail


class NewGame(Schema):
    agents: Annotated[list[str], Field(min_length=1, max_length=2)]
    seat: Annotated[int, Field(ge=0, le=1)] | None = None
    replaces: str | None = None


class AtStep(Schema):
    step: int


class Move(AtStep):
    action: str


class Hint(AtStep):
    agent: str


def table_app(lobby: Lobby, host: str) -> FastAPI:
    """For playing and watching."""
    roster = lobby.roster
    setup = {"agents": roster.names, "adviser": roster.built_in[-1], "proposal": lobby.proposal}
    app = _page_app(lobby.game, host, setup, lambda key: lobby.find(key).steps())

    @app.post("/api/games")
    def open_game(asked: NewGame) -> Json:
        return {"id": lobby.open(asked.agents, asked.seat, asked.replaces)}

    @app.get("/api/games/{key}")
    def look(key: str) -> Json:
        return lobby.find(key).snapshot()

    @app.post("/api/games/{key}/move")
    def move(key: str, asked: Move) -> Json:
        return lobby.find(key).move(asked.step, asked.action)

    @app.post("/api/games/{key}/advance")
    def advance(key: str, asked: AtStep) -> Json:
        return lobby.find(key).advance(asked.step)

    @app.post("/api/games/{key}/concede")
    def concede(key: str, asked: AtStep) -> Json:
        return lobby.find(key).concede(asked.step)

    @app.post("/api/games/{key}/hint")
    def hint(key: str, asked: Hint) -> Json:
        return lobby.find(key).hint(asked.step, asked.agent)

    return app


def replay_app(replay: Replay, host: str) -> FastAPI:
    """For one recorded game, and no play."""
    steps = ReplaySteps(replay)
    return _page_app(replay.game, host, {"agents": []}, lambda key: steps)


def _page_app(game: Game, host: str, setup: Json, steps: Callable[[str], ReplaySteps]) -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.add_middleware(Guard, host=host)
    for kind in (SpinError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, lambda request, error: refuse(_as_refusal(request, error)))
    app.mount("/static", StaticFiles(directory=_STATIC))
    cards = game.cards if isinstance(game, Duel) else ()
    about = {**setup, "catalog": catalog(game) if isinstance(game, Duel) else None}

    @app.get("/")
    def page() -> Response:
        return FileResponse(_STATIC / "index.html")

    @app.get("/api/table")
    def describe() -> Json:
        return about

    @functools.cache
    def painted(number: int) -> bytes:
        file = io.BytesIO()
        card_art(cards[number], *_ART_SIZE, zoom=2).save(file, "PNG")
        return file.getvalue()

    @app.get("/api/art/{number}")
    def art(number: int) -> Response:
        return Response(painted(whole_number("a card", number, 0, len(cards) - 1)), media_type="image/png")

    @app.get("/api/games/{key}/replay")
    def outline(key: str, seat: int = ALL_SEATS) -> Response:
        # Escaped, because a file's text may hold half a surrogate pair, which UTF-8 cannot.
        return Response(json.dumps(steps(key).outline(seat)), media_type="application/json")

    @app.get("/api/games/{key}/replay/{number}")
    def frame(key: str, number: int, seat: int = ALL_SEATS) -> Json:
        return steps(key).table(number, seat)

    @app.get("/api/games/{key}/download")
    def download(key: str) -> Response:
        saved_as = {"Content-Disposition": 'attachment; filename="spin-replay.json"'}
        return Response(steps(key).replay.to_json(), media_type="application/json", headers=saved_as)

    return app


def _as_refusal(request: Request, error: Exception) -> Refusal:
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        where = "body" if fault["type"] == "json_invalid" else ".".join(map(str, fault["loc"]))
        return Refusal(400, f"malformed request: {where:.80}: {fault['msg']}")
    if isinstance(error, HTTPException):
        return Refusal(error.status_code, f"{request.method} {request.url.path:.80}: {error.detail}")
    return error if isinstance(error, Refusal) else Refusal(400, str(error))
