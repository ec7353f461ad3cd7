"""Check a recorded game by playing it again, and show it in the terminal, in the browser or as a GIF."""

import argparse
import shutil
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

from spin_env.core.errors import SpinError, say, whole_number
from spin_env.core.game import ALL_SEATS
from spin_env.experiments.arguments import whole
from spin_env.files.plain_text import plain_line, plain_lines
from spin_env.files.writing import write_atomically
from spin_env.replays.replay import Frame, Replay, ReplayMismatch


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a replay, as --record writes it")
    ways = parser.add_mutually_exclusive_group()
    ways.add_argument("--tables", action="store_true", help="print the table after every move")
    ways.add_argument("--browser", action="store_true", help="review it in the browser")
    ways.add_argument("--gif", type=Path, metavar="FILE", help="write it as an animated GIF")
    ways.add_argument("--save", type=Path, metavar="FILE", help="write it again, with every position")
    parser.add_argument(
        "--seat", type=whole(0, 99), metavar="N", help="show what that seat saw (default: what all saw)"
    )
    parser.add_argument(
        "--unchecked", action="store_true", help="show it as recorded, even if it no longer checks"
    )
    parser.add_argument("--port", type=whole(0, 65535), help="for --browser (default: any free port)")


def run(args: argparse.Namespace) -> None:
    if args.browser and args.seat is not None:
        raise SpinError("--seat is for the terminal and --gif; leave it out with --browser")
    if args.port is not None and not args.browser:
        raise SpinError("--port goes with --browser")
    replay = _load(args.file, args.unchecked)
    seat = ALL_SEATS if args.seat is None else whole_number("--seat", args.seat, 0, replay.game.seats - 1)
    if args.browser:
        from spin_env.table.serve import open_table
        from spin_env.table.server.lobby import Lobby
        from spin_env.table.server.roster import Roster

        open_table(Lobby(Roster(replay.game), replay=replay), port=args.port or 0)
    elif args.save:
        if args.save.exists() and not args.save.samefile(args.file):
            raise SpinError(f"{args.save} exists already; give --save a new name, or the replay's own")
        replay.save(args.save)
        print(f"wrote {args.save}")
    elif args.gif:
        from spin_env.replays.gif import replay_gif

        if args.gif.suffix.lower() != ".gif":  # which also keeps a slip from overwriting a replay
            raise SpinError(f"--gif takes a name that ends in .gif, not {args.gif}")
        write_atomically(args.gif, replay_gif(replay, seat))
        print(f"wrote {args.gif}: the deal and {len(replay.moves)} moves")
    else:
        for line in _story(replay, seat, args.tables):
            print(_folded(plain_line(line)))


def _folded(line: str) -> str:
    """On a screen, a long line breaks between words and keeps clear of the move numbers."""
    if not sys.stdout.isatty():
        return line
    width = max(shutil.get_terminal_size().columns, 20)
    return textwrap.fill(line, width, subsequent_indent=" " * 6, break_on_hyphens=False)


def _load(path: Path, unchecked: bool) -> Replay:
    replay = Replay.load(path, check=False)
    try:
        replay.check()
    except ReplayMismatch as error:
        fault = plain_line(f"{path}: {error}")
        if not unchecked:
            raise SpinError(f"{fault}. To see it as it was recorded, add --unchecked") from error
        say(f"showing it as recorded, but {fault}")
    return replay


def _story(replay: Replay, seat: int, every_table: bool) -> Iterator[str]:
    checked = "checked by playing it again" if replay.checked else "NOT checked"
    yield f"{replay.game.id}, seed {replay.seed}, {len(replay.moves)} moves, {checked}"
    yield from _quoted(replay.notes.get("setting", ""))
    described = dict(enumerate(replay.notes.get("djs", [])))
    for number in range(replay.game.seats):
        yield replay.seat_label(number)
        yield from _quoted(described.get(number, ""))
    yield ""
    for frame in replay.frames(seat):
        if frame.number:
            for index, line in enumerate(plain_lines(frame.told) or [frame.action]):
                yield f"{'' if index else frame.number:>4}  {line}"
        yield from _quoted(frame.narration)
        if every_table or frame.number == len(replay.moves):
            yield from ["", *_table(frame, seat), ""]
    yield _outcome(replay)


def _quoted(text: str) -> list[str]:
    """People's own words, marked so that they cannot pass for the game's."""
    return [f"      > {line}" for line in plain_lines(text)]


def _table(frame: Frame, seat: int) -> list[str]:
    try:
        return plain_lines(frame.game.text(frame.state, seat))
    except SpinError as error:  # today's rules may refuse an old position, but its words still stand
        return [f"({error})"]


def _outcome(replay: Replay) -> str:
    if replay.result is None:
        return "Result: the game was left unfinished."
    seats = zip(replay.result["scores"], replay.result["rewards"], strict=True)
    each = [
        f"{replay.seat_label(n)} scores {score}, reward {paid:g}" for n, (score, paid) in enumerate(seats)
    ]
    return f"Result: {replay.result['ending']}. {'; '.join(each)}."
