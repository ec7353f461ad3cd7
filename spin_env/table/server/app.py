"""The table's routes. They are internal: only the page that ships with them uses them."""

import functools
import io
import json
import mimetypes
import secrets
from pathlib import Path
from typing import Annotated

from fastapi import Body, FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from pydantic import Field
from starlette.exceptions import HTTPException

from spin_env.core.errors import SpinError, whole_number
from spin_env.core.game import ALL_SEATS
from spin_env.drawing.palette import stylesheet
from spin_env.files.schema import Schema
from spin_env.games.duel.cards.vocabulary import Card
from spin_env.games.duel.display.art import card_art
from spin_env.table.server.duel_page import DuelPage
from spin_env.table.server.guard import UPLOAD_LIMIT, UPLOAD_PATH, Guard, refuse
from spin_env.table.server.lobby import Lobby
from spin_env.table.server.pages import Json, Page
from spin_env.table.server.refusal import Refusal
from spin_env.table.server.tabs import Tabs

_STATIC = Path(__file__).parents[1] / "static"
_ART_SIZE = (144, 76)  # drawn at twice this, for sharp screens
_LONGEST_NAME = 255  # of a file
_MOST_WORDS = 600  # characters that a person may type at once

mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise, and modules then fail

Words = Annotated[str, Field(max_length=_MOST_WORDS)]


class Crate(Schema):
    name: Annotated[str, Field(max_length=_LONGEST_NAME)]
    cards: dict[str, int] | None = None  # for one that is not on the shelf


class Replacing(Schema):
    replaces: str | None = None


class Story(Schema):
    setting: Words = ""
    djs: Annotated[list[Words], Field(max_length=3)] = []


class NewGame(Replacing):
    game: str = "duel"
    agents: list[str | None]
    seat: int | None = None
    story: Story = Story()
    crates: Annotated[list[Crate], Field(min_length=2, max_length=2)] | None = None


class AtStep(Schema):
    step: int


class Move(AtStep):
    action: str
    picks: Annotated[list[str], Field(max_length=2)] = []


class WithAgent(AtStep):
    agent: str


class Showing(AtStep):
    shown: bool


class Narration(AtStep):
    words: Annotated[Words, Field(min_length=1)]


def table_app(lobby: Lobby, host: str) -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    launch = secrets.token_hex(8)  # by which a page tells its own server from a later one on the same port
    app.add_middleware(Tabs, launch=launch)
    app.add_middleware(Guard, host=host)
    for kind in (SpinError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, lambda request, error: refuse(_as_refusal(request, error)))
    app.mount("/static", StaticFiles(directory=_STATIC))
    _add_lobby(app, lobby, launch)
    _add_play(app, lobby)
    _add_replays(app, lobby)
    return app


def _add_lobby(app: FastAPI, lobby: Lobby, launch: str) -> None:
    limits = {"upload_limit": UPLOAD_LIMIT, "most_words": _MOST_WORDS}
    about = lobby.describe() | limits | {"launch": launch}

    @app.get("/")
    def page() -> Response:
        return FileResponse(_STATIC / "index.html")

    @app.get("/palette.css")
    def palette() -> Response:
        return Response(stylesheet(), media_type="text/css")

    @app.get("/api/table")
    def describe() -> Response:
        return _json(about)

    @app.get("/api/art/{number}")
    def art(number: int) -> Response:
        return _art(lobby.pages["duel"], number)

    @app.post(UPLOAD_PATH)
    def read_crate(
        name: Annotated[str, Query(max_length=_LONGEST_NAME)],
        content: Annotated[bytes, Body(media_type="application/octet-stream")] = b"",
    ) -> Response:
        return _json(lobby.shelf.read(content, name))

    @app.post("/api/games")
    def open_game(asked: NewGame) -> Json:
        crates = [lobby.shelf.choose(crate.name, crate.cards) for crate in asked.crates or []]
        story = asked.story.model_dump()
        return {"id": lobby.open(asked.game, asked.agents, asked.seat, crates, story, asked.replaces)}

    @app.post("/api/lessons")
    def open_lesson(asked: Replacing) -> Json:
        return {"id": lobby.open_lesson(asked.replaces)}

    @app.get("/api/games/{key}/about")
    def describe_game(key: str) -> Response:
        return _json(lobby.page_of(key).about())

    @app.get("/api/games/{key}/art/{number}")
    def game_art(key: str, number: int) -> Response:
        return _art(lobby.page_of(key), number)


def _add_play(app: FastAPI, lobby: Lobby) -> None:
    @app.get("/api/games/{key}")
    def look(key: str) -> Response:
        return _json(lobby.find(key).snapshot())

    @app.post("/api/games/{key}/move")
    def move(key: str, asked: Move) -> Response:
        return _json(lobby.find(key).move(asked.step, [asked.action, *asked.picks]))

    @app.post("/api/games/{key}/advance")
    def advance(key: str, asked: AtStep) -> Response:
        return _json(lobby.find(key).advance(asked.step))

    @app.post("/api/games/{key}/concede")
    def concede(key: str, asked: AtStep) -> Response:
        return _json(lobby.find(key).concede(asked.step))

    @app.post("/api/games/{key}/hint")
    def hint(key: str, asked: WithAgent) -> Response:
        live = lobby.find(key)
        return _json(live.hint(asked.step, lobby.rosters[live.game.name], asked.agent))

    @app.post("/api/games/{key}/secret")
    def show_secret(key: str, asked: Showing) -> Response:
        return _json(lobby.find(key).show_secret(asked.step, asked.shown))

    @app.post("/api/games/{key}/narrate")
    def narrate(key: str, asked: Narration) -> Response:
        return _json(lobby.find(key).add_words(asked.step, asked.words))


def _add_replays(app: FastAPI, lobby: Lobby) -> None:
    @app.get("/api/games/{key}/replay")
    def outline(key: str, seat: int = ALL_SEATS) -> Response:
        return _json(lobby.steps(key).outline(seat))

    @app.get("/api/games/{key}/replay/{number}")
    def frame(key: str, number: int, seat: int = ALL_SEATS) -> Response:
        return _json(lobby.steps(key).table(number, seat))

    @app.get("/api/games/{key}/review")
    def review(key: str) -> Response:
        return _json(lobby.steps(key).review())

    @app.post("/api/games/{key}/play-on")
    def play_on(key: str, asked: WithAgent) -> Json:
        return {"id": lobby.play_on(key, asked.step, asked.agent)}

    @app.get("/api/games/{key}/download")
    def download(key: str) -> Response:
        saved_as = {"Content-Disposition": 'attachment; filename="spin-replay.json"'}
        return Response(lobby.steps(key).replay.to_json(), media_type="application/json", headers=saved_as)


def _json(value: Json) -> Response:
    """Escaped, because a user's text may hold half a surrogate pair, which UTF-8 cannot."""
    return Response(json.dumps(value), media_type="application/json")


def _art(page: Page, number: int) -> Response:
    cards = page.game.cards if isinstance(page, DuelPage) else ()
    return Response(
        _painted(cards[whole_number("a card", number, 0, len(cards) - 1)]), media_type="image/png"
    )


@functools.cache
def _painted(card: Card) -> bytes:
    file = io.BytesIO()
    card_art(card, *_ART_SIZE, zoom=2).save(file, "PNG")
    return file.getvalue()


def _as_refusal(request: Request, error: Exception) -> Refusal:
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        where = "body" if fault["type"] == "json_invalid" else ".".join(map(str, fault["loc"]))
        return Refusal(400, f"malformed request: {where:.80}: {fault['msg']}")
    if isinstance(error, HTTPException):
        return Refusal(error.status_code, f"{request.method} {request.url.path:.80}: {error.detail}")
    return error if isinstance(error, Refusal) else Refusal(400, str(error))
