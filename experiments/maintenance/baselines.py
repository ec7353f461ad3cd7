"""Train and score the baselines on unseen cards, and put their table and plot in the manual.

Run it in a clone. It goes on from where it stopped, and a new budget adds rows.
To measure a row again, delete it from docs/baselines.json.
"""

import argparse
import runpy
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from spin_env.agents import Agent, built_in_names, load
from spin_env.agents.search.searching_agent import SearchingAgent
from spin_env.core.errors import SpinError, one_of, say
from spin_env.core.game import Game
from spin_env.experiments.arguments import positive, whole
from spin_env.experiments.evaluation.match import match
from spin_env.experiments.maintenance.baseline_rows import Row, read_rows, write_rows
from spin_env.experiments.training.run_files import CONFIG
from spin_env.experiments.training.train import train
from spin_env.files.phrases import counted
from spin_env.games import make_game
from spin_env.games.duel.cards.invented import CRATE_NAMES, invent, training_seed

OPPONENT, SEED = "heuristic-v0", 2026
SEARCH_SHARE = 0.4  # of the games, for an agent that searches
FIRST_SPECIALISTS_SET = 10_000  # they are training sets, since nothing may train on the others


class Trial(NamedTuple):
    """What tells one row from another, and how to get its agent."""

    label: str
    seed: int
    budget: str
    agent: Callable[[], Agent]
    sets: int = 0
    game: Game | None = None  # in place of the test sets


def agents(args: argparse.Namespace) -> Iterator[Trial]:
    for name in built_in_names(make_game()):
        if name != OPPONENT:
            yield Trial(f"`{name}`", 0, "", partial(load, name))


def example(args: argparse.Namespace) -> Iterator[Trial]:
    settings = runpy.run_path(str(args.docs / "examples" / "card_network.py"))["SETTINGS"]
    for seed in range(1, args.seeds + 1):
        yield _trained(args, "`card_network.py`", "example", seed, **settings)


def trainer(args: argparse.Namespace) -> Iterator[Trial]:
    for seed in range(1, args.seeds + 1):
        for sets in args.sets:
            label = f"our trainer, {counted(sets, 'set') if sets else 'endless sets'}"
            trial = _trained(args, label, f"sets-{sets}", seed, invented=1.0, training_sets=sets)
            yield trial._replace(sets=sets)


def specialists(args: argparse.Namespace) -> Iterator[Trial]:
    """The champion on a few sets, and a network that trains on each alone."""
    champion = load("champion").name
    for number in range(args.seeds):
        cards = invent(training_seed(FIRST_SPECIALISTS_SET + number))
        game = make_game(cards=cards, crates=CRATE_NAMES[number % len(CRATE_NAMES)])
        yield Trial(f"`{champion}`, one set", number + 1, "", partial(load, champion), game=game)
        trial = _trained(args, "a specialist in that set", "specialist", number + 1, game=game)
        yield trial._replace(game=game)


PARTS = {part.__name__: part for part in (agents, example, trainer, specialists)}


def _trained(args: argparse.Namespace, label: str, name: str, seed: int, **settings: Any) -> Trial:
    unit, amount = ("steps", args.steps) if args.steps else ("minutes", args.minutes)
    out = args.out / f"{name}-seed-{seed}-{amount:.12g}-{unit}-{args.workers}-workers"
    settings |= {unit: amount, "seed": seed, "workers": args.workers, "device": "cpu"}
    length = f"{amount:,} decisions" if args.steps else f"{amount:g} min"
    budget = f"{length}, {counted(args.workers, 'core')}"
    return Trial(label, seed, budget, lambda: train(out, resume=(out / CONFIG).exists(), **settings))


def _measure(part: str, trial: Trial, games: int, workers: int) -> Row:
    say(f"{trial.label}, seed {trial.seed}" if trial.seed else trial.label)
    agent = trial.agent()
    games = round(games * SEARCH_SHARE) if isinstance(agent, SearchingAgent) else games
    cards: dict[str, Any] = {"game": trial.game} if trial.game else {"unseen": "test"}
    result = match(agent, OPPONENT, games, SEED, workers=workers, **cards)
    low, high = (round(end, 4) for end in result.score_ci)
    figures: dict[str, Any] = {"games": result.games, "score": result.score, "low": low, "high": high}
    return Row(part=part, label=trial.label, sets=trial.sets, seed=trial.seed, budget=trial.budget, **figures)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="python -m spin_env.experiments.maintenance.baselines", description=__doc__
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)} (default: none)")
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--minutes", type=positive, default=10.0, help="for each run (default: 10)")
    budget.add_argument("--steps", type=whole(1), help="decisions for each run, instead")
    parser.add_argument("--workers", type=whole(1), default=2, help="(default: 2)")
    parser.add_argument("--seeds", type=whole(1), default=3, help="and specialists' sets (default: 3)")
    parser.add_argument(
        "--sets", type=whole(0), nargs="+", default=[1, 16, 256, 0], help="0 is endless (default: 1 16 256 0)"
    )
    parser.add_argument("--games", type=whole(2), default=1000, help="for each score (default: 1,000)")
    parser.add_argument("--out", type=Path, default=Path("runs/baselines"), help="where the runs are kept")
    parser.add_argument("--docs", type=Path, default=Path("docs"), help="the manual's folder")
    args = parser.parse_args(argv)
    parts = [one_of("part", part, PARTS) for part in args.parts]
    rows = {(row.label, row.budget, row.seed): row for row in read_rows(args.docs)}
    for part in parts:
        for trial in PARTS[part](args):
            if (key := (trial.label, trial.budget, trial.seed)) not in rows:
                rows[key] = _measure(part, trial, args.games, args.workers)
                write_rows(args.docs, rows.values())
    print(write_rows(args.docs, rows.values()))


if __name__ == "__main__":
    try:
        main()
    except SpinError as error:
        say(str(error))
        sys.exit(2)
