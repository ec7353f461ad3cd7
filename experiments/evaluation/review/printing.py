"""A review in words and columns, for a terminal or a notebook."""

import shlex
import textwrap
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from spin_env.experiments.evaluation.reports.formatting import columns, printable, span
from spin_env.experiments.evaluation.reports.match import MatchSummary
from spin_env.experiments.evaluation.review.decisions import Decision, JudgedGame
from spin_env.experiments.evaluation.review.habits import Habit, total_cost
from spin_env.experiments.evaluation.review.labels import STAGES
from spin_env.files.phrases import counted

MOST_LISTED = 10
_MOST_HABITS = 5
_GRAPH_WIDTH, _TEXT_WIDTH = 60, 100
_BARS = "▁▂▃▄▅▆▇█"


def describe(games: Sequence[JudgedGame], mistakes: Sequence[Decision]) -> str:
    overview = _one_game(games[0]) if len(games) == 1 else _many_games(games)
    return "\n".join([*overview, "", *_costliest(mistakes, with_game=len(games) > 1)])


def match_and_style(match: MatchSummary, style: dict[str, float], unplayed: Sequence[str]) -> str:
    score = f"{match.score:.3f} ({span(match.score_ci)})"
    lines = [
        f"{match.a} scored {score} against {match.b} in {counted(match.games, 'game')}.",
        *match.forfeit_notes(),
    ]
    if style:
        lines.append(f"On average: {', '.join(f'{name} {value:.3g}' for name, value in style.items())}.")
    if unplayed:
        lines.append(f"Cards that it had and never played: {', '.join(unplayed)}.")
    return "\n".join(textwrap.fill(printable(line), _TEXT_WIDTH, subsequent_indent="  ") for line in lines)


def losses(games: Sequence[JudgedGame], habits: Sequence[Habit]) -> str:
    """Where one agent's points went."""
    decisions = [decision for game in games for decision in game.decisions]
    missed, chosen = (
        sum(one.missed_sure_win for one in decisions),
        sum(one.chose_sure_loss for one in decisions),
    )
    played = counted(len(games), "game")
    unit = "chance to win" if games[0].replay.game.seats == 2 else "expected reward"
    lines = [
        f"{games[0].judge} judged {len(decisions):,} moves in {played}, against its own.",
        f"A cost is the {unit} given up, summed over a game. Small ones are mostly noise.",
    ]
    if games[0].replay.game.seats == 2:
        lines.append(f"Sure wins missed: {missed:,}. Sure losses walked into: {chosen:,}.")
    rows = [["kind of move", "fault", "cost", "95% interval", "moves", "worst in", "commonest case"]]
    for one in habits[:_MOST_HABITS]:
        figures = f"{one.cost:.2f}", span(one.cost_ci, "z.2f"), f"{one.moves:.1f}"
        rows.append([one.kind, one.fault, *figures, one.stage, f"{one.played}, not {one.best}"])
    if habits:
        lines += ["", "Its costliest habits, for each game:", _table(rows, 0, 1, 5, 6)]
    lines += ["", "The cost by the move that it made:", _by_kind_and_stage(decisions, len(games))]
    return "\n".join(lines)


def _by_kind_and_stage(decisions: Sequence[Decision], games: int) -> str:
    stages = sorted({one.stage for one in decisions}, key=STAGES.index)
    kinds = sorted({one.kind for one in decisions}, key=lambda kind: (-total_cost(decisions, kind), kind))
    rows = [["", *stages, "all"]]
    for kind in [*kinds, None]:
        costs = [total_cost(decisions, kind, stage) / games for stage in [*stages, None]]
        if any(costs) or kind is None:
            rows.append([kind or "all", *(f"{cost:z.2f}" if cost else "-" for cost in costs)])
    return _table(rows, 0)


def worst_positions(mistakes: Sequence[Decision], saved: Sequence[Path]) -> str:
    lines = _costliest(mistakes, with_game=True)
    if saved:
        command = f"spin-env replay {shlex.quote(str(saved[0]))} --browser"
        lines.append(printable(f"Each is saved. To open the first: {command}"))
    elif mistakes:
        lines.append("To open them at the table, save them with --out FOLDER, or .save(folder) in Python.")
    return "\n".join(lines)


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
        _table(graphs, 0, 2),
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
    return [f"{len(games):,} games, judged by {judges}:", _table(rows, 0)]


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
    table = _table(rows, 0, 2, 3, 4, 6) if with_game else _table([row[1:] for row in rows], 1, 2, 3, 5)
    more = [f"  and {len(mistakes) - MOST_LISTED:,} more"] if len(mistakes) > MOST_LISTED else []
    return ["The costliest moves:", table, *more]


def _table(rows: list[list[str]], *left: int) -> str:
    return textwrap.indent(columns(rows, left), "  ")
