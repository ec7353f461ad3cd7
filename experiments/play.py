"""Play against agents, or watch them: in the browser, or in the terminal."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from spin_env import agents
from spin_env.agents.agent import Agent
from spin_env.agents.entrants import enter
from spin_env.agents.specs import parse_spec
from spin_env.core.errors import SpinError, whole_number
from spin_env.core.game import Game
from spin_env.core.stream import checked_seed, side_seed
from spin_env.experiments.arguments import add_game_arguments, add_move_seconds_argument, game_from, whole
from spin_env.games.duel.game import Duel
from spin_env.table import terminal
from spin_env.table.live_game import drawn_seat
from spin_env.table.recorder import Recorder
from spin_env.table.serve import open_table
from spin_env.table.server.lobby import Lobby
from spin_env.table.server.roster import DEFAULT_AGENT, Roster


def add_arguments(parser: argparse.ArgumentParser) -> None:
    who = parser.add_mutually_exclusive_group()
    who.add_argument(
        "--opponent",
        nargs="+",
        action="extend",
        metavar="AGENT",
        help=f"agent specs, which the page offers beside its own (in the terminal, default: {DEFAULT_AGENT})",
    )
    who.add_argument("--watch", nargs="*", metavar="AGENT", help="watch agents play, in seat order")
    parser.add_argument("--people", type=whole(1, 9), help="how many share the screen (default: 1)")
    parser.add_argument("--seat", type=whole(0, 9), help="your seat; 0 moves first (default: drawn)")
    parser.add_argument("--terminal", action="store_true", help="play by numbered moves, with no browser")
    parser.add_argument(
        "--record", type=Path, metavar="FILE", help="save each game's replay; a taken name gets a number"
    )
    add_move_seconds_argument(parser)
    server = parser.add_argument_group("the server")
    server.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: 127.0.0.1)")
    server.add_argument("--port", type=whole(0, 65535), default=0, help="(default: any free port)")
    server.add_argument("--no-browser", action="store_true", help="print the address, and open nothing")
    add_game_arguments(parser, seed=None)


def run(args: argparse.Namespace) -> None:
    game = game_from(args)
    watch = args.watch is not None
    if watch and (args.people or args.seat is not None):
        raise SpinError("--watch seats no person, so it takes no --people or --seat")
    people = 0 if watch else whole_number("--people", args.people or 1, 1, game.seats)
    seat = None if args.seat is None else whole_number("--seat", args.seat, 0, game.seats - 1)
    specs = args.watch or args.opponent or []
    recorder = Recorder(args.record) if args.record else None

    if not args.terminal:
        if people > 1 and isinstance(game, Duel):
            raise SpinError("the duel's page seats one person; add --terminal to share a keyboard")
        roster = Roster(game, [enter(spec, game, args.move_seconds) for spec in specs])
        lobby = Lobby(
            roster, seat, people, args.seed, recorder, [Path(crate).name for crate in args.crates or []]
        )
        open_table(lobby, args.host, args.port, not args.no_browser)
    else:
        seed = checked_seed(args.seed)
        players = _seat_players(game, specs, people, seat, seed, args.move_seconds)
        terminal.play(game, players, seed, recorder)


def _seat_players(
    game: Game, specs: Sequence[str], people: int, seat: int | None, seed: int, move_seconds: float
) -> list[Agent | None]:
    """People sit side by side from `seat`. Agents fill the other seats in order, the last one repeating."""
    if len(specs) > game.seats - people:
        raise SpinError(f"too many agents: {len(specs)} given, and {game.seats - people} can be seated")
    first = drawn_seat(seed, game.seats) if seat is None else seat
    waiting = list(specs or [DEFAULT_AGENT])
    players: list[Agent | None] = []
    for place in range(game.seats):
        if (place - first) % game.seats < people:
            players.append(None)
        else:
            spec = waiting.pop(0) if len(waiting) > 1 else waiting[0]
            own_seed = side_seed(seed, f"seat {place}")
            entrant = spec if parse_spec(spec).kind == "factory" else agents.load(spec, game, own_seed)
            players.append(enter(entrant, game, move_seconds).fresh(own_seed))
    return players
