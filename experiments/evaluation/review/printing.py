"""A review in words and columns, for a terminal or a notebook."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from spin_env.experiments.evaluation.reports.formatting import printable
from spin_env.experiments.evaluation.review.decisions import Decision, JudgedGame

MOST_LISTED = 10
_GRAPH_WIDTH = 60
_BARS = "▁▂▃▄▅▆▇█"


def describe(games: Sequence[JudgedGame], mistakes: Sequence[Decision]) -> str:
    overview = _one_game(games[0]) if len(games) == 1 else _many_games(games)
    return "\n".join([*overview, "", *_costliest(mistakes, with_game=len(games) > 1)])


def _one_game(game: JudgedGame) -> list[str]:
    replay, chances = game.replay, game.chances
    ending = replay.result["ending"] if replay.result else "unfinished"
    shown = np.linspace(0, len(chances) - 1, min(len(chances), _GRAPH_WIDTH)).round().astype(int)
    graphs = [
        [replay.seat_label(seat), f"{own[0]:.0%}", _bars(own[shown].tolist()), f"{own[-1]:.0%}"]
        for seat, own in enumerate(chances.T)
    ]
    return [
        printable(f"{game.name}: {replay.game.name}, {len(replay.moves)} moves, {ending}"),
        f"The chance to win, move by move, if {game.judge} played every seat from there:",
        *_aligned(graphs, right={1, 3}),
    ]


def _bars(chances: list[float]) -> str:
    return "".join(_BARS[min(int(chance * len(_BARS)), len(_BARS) - 1)] for chance in chances)


def _many_games(games: Sequence[JudgedGame]) -> list[str]:
    by_player: dict[str, list[Decision]] = defaultdict(list)
    for game in games:
        for decision in game.decisions:
            by_player[decision.player].append(decision)
    rows = [["player", "moves", "mean cost", "sure wins missed", "sure losses chosen"]]
    for player, own in by_player.items():
        missed, chosen = sum(one.missed_sure_win for one in own), sum(one.chose_sure_loss for one in own)
        cost = np.mean([one.cost for one in own])
        rows.append([player, f"{len(own):,}", f"{cost:z.3f}", f"{missed:,}", f"{chosen:,}"])
    judges = " and ".join(sorted({game.judge for game in games}))
    return [f"{len(games):,} games, judged by {judges}:", *_aligned(rows, right={1, 2, 3, 4})]


def _costliest(mistakes: Sequence[Decision], with_game: bool) -> list[str]:
    if not mistakes:
        return ["No move cost much."]
    rows = [["game", "move", "player", "played", "better", "cost", ""]]
    for one in mistakes[:MOST_LISTED]:
        fault = one.fault or one.grade
        player = f"{one.player} ({one.seat})"
        rows.append(
            [Path(one.game).name, str(one.move), player, one.played, one.best, f"{one.cost:.2f}", fault]
        )
    lines = _aligned(rows, right={1, 5}) if with_game else _aligned([row[1:] for row in rows], right={0, 4})
    more = [f"  and {len(mistakes) - MOST_LISTED:,} more"] if len(mistakes) > MOST_LISTED else []
    return ["The costliest moves:", *lines, *more]


def _aligned(rows: list[list[str]], right: set[int]) -> list[str]:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = []
    for row in cells:
        padded = [
            cell.rjust(widths[at]) if at in right else cell.ljust(widths[at]) for at, cell in enumerate(row)
        ]
        lines.append(f"  {'  '.join(padded)}".rstrip())
    return lines
