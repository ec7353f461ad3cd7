"""From a command line to a finished run: the flags and steps that `train` and `exploit` share."""

import argparse
import os
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spin_env import agents
from spin_env.agents.networks.encoding import list_choices
from spin_env.core.errors import SpinError, require
from spin_env.core.game import Game
from spin_env.core.stack import Stack
from spin_env.core.view import Views
from spin_env.experiments.arguments import add_game_arguments, game_from, game_options, positive, whole
from spin_env.experiments.training.playouts import check_offered
from spin_env.experiments.training.run_folder import Plan, Progress, RunFolder
from spin_env.experiments.training.settings import Settings, add_setting_arguments, given_settings
from spin_env.files.schema import parse
from spin_env.games import make_game

DEFAULT_MINUTES = 10.0
_FIXED_FOR_A_RUN = ("first_layer", "hidden_layer", "embedding")


def add_run_arguments(parser: argparse.ArgumentParser) -> None:
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument(
        "--minutes", type=positive, help=f"train this long in all (default: {DEFAULT_MINUTES:g})"
    )
    budget.add_argument(
        "--steps", type=whole(1), help="train for this many decisions in all; with a seed, this fixes the run"
    )
    existing = parser.add_mutually_exclusive_group()
    existing.add_argument("--resume", action="store_true", help="continue the run in --out")
    existing.add_argument("--overwrite", action="store_true", help="replace the run in --out")
    parser.add_argument("--device", default="cpu", help="cpu, cuda or cuda:N (default: cpu)")
    add_game_arguments(parser, seed=None)
    add_setting_arguments(parser)


def launch(
    args: argparse.Namespace,
    out: Path,
    algo: str | None,
    start_from: str | None,
    target: str | None = None,
    presets: dict[str, Any] | None = None,
    opponents: Sequence[str] = (),
) -> tuple[Game, Plan, Progress] | None:
    """Start or resume the run in `out`, and finish it. Only the first process gets a result."""
    for module in ("torch", "tensorboard", "matplotlib"):
        require(module, "train")
    import torch

    from spin_env.experiments.training.ranks import Ranks, choose_device

    torch.set_num_threads(1)  # more threads are slower on busy cores; `torchrun` is the way to use them
    ranks, folder = Ranks(choose_device(args.device)), RunFolder(out)

    def open_run() -> Plan:
        if args.resume:
            plan = _continued(folder.reopen(), args, algo, start_from, target, opponents)
        else:
            plan = _new_plan(args, algo or "league", start_from, target, opponents, presets or {})
        if plan.algo == "sb3":
            _check_sb3(plan, given_settings(args), ranks.count)
        if plan.settings.get("playouts"):
            check_offered(make_game(plan.game))
        if args.resume:
            folder.write_plan(plan)
        else:
            folder.claim(plan, args.overwrite)
        return plan

    try:
        plan = ranks.from_leader(open_run)
        game = make_game(plan.game, **plan.options)
        _compile_kernels(game, plan.algo)
        try:
            if plan.algo == "sb3":
                from spin_env.experiments.training.sb3_trainer import train_sb3

                progress = train_sb3(out, plan, game, ranks.device)
            else:
                from spin_env.experiments.training.league_trainer import train_league

                progress = train_league(out, plan, game, ranks)
        except KeyboardInterrupt:
            if ranks.leads and args.out:
                print(f"The run in {out} can be continued with --resume.", file=sys.stderr)
            raise
    finally:
        folder.release()
        ranks.close()
    return (game, plan, progress) if ranks.leads else None


def _compile_kernels(game: Game, algo: str) -> None:
    """Make one move with each kernel that training needs, so that compiling is not charged to the budget."""
    stack = Stack.deal(game, [0])
    stack.observe(stack.to_move)
    stack.step(agents.load("heuristic-v0", game).act_batch(Views(game, stack.states), stack.rows))
    if algo == "league":
        list_choices(game, stack.states, stack.rows, game.action_count)


def _new_plan(
    args: argparse.Namespace,
    algo: str,
    start_from: str | None,
    target: str | None,
    opponents: Sequence[str],
    presets: dict[str, Any],
) -> Plan:
    from spin_env.experiments.training.league_trainer import starting_point

    game, settings = game_from(args), presets | given_settings(args)
    start = starting_point(start_from, game) if start_from else None
    if start is not None:
        for key, size in zip(_FIXED_FOR_A_RUN, start.sizes, strict=True):
            # A size of 0 is a part that this game's networks lack.
            if size and settings.setdefault(key, size) != size:
                raise SpinError(f"{start_from} has {key} = {size}, which cannot change; leave it out")
    return Plan(
        algo=algo,
        game=game.id,
        options=game.options,
        mixed=algo == "league" and target is None and "crates" not in game_options(args),
        seed=args.seed or 0,
        minutes=None if args.steps else args.minutes or DEFAULT_MINUTES,
        steps=args.steps,
        settings=Settings(**settings).model_dump() if algo == "league" else {},
        start_from=start_from,
        inherited=start.history if start else {},
        target=target and agents.load(target, game).name,
        opponents=_league_names(opponents, game),
        commands=[_command(args)],
    )


def _league_names(opponents: Sequence[str], game: Game) -> list[str]:
    names = [agents.load(spec, game).name for spec in opponents]
    if any(name.partition(":")[0] == "ismcts-v0" for name in names):
        raise SpinError("ismcts cannot join the league: it is kept out of training to stay a fair test")
    return list(dict.fromkeys(names))


def _continued(
    plan: Plan,
    args: argparse.Namespace,
    algo: str | None,
    start_from: str | None,
    target: str | None,
    opponents: Sequence[str],
) -> Plan:
    """The stored plan with any new budget or settings. The rest may be repeated, but not changed."""
    settings, options = given_settings(args), game_options(args)
    game = make_game(plan.game, **plan.options | options)
    conflicts = {
        "--algo": algo not in (None, plan.algo),
        "--game": args.game != "duel" and args.game not in (game.name, game.id),
        "--seed": args.seed not in (None, plan.seed),
        "game options": game.options != plan.options or (plan.mixed and "crates" in options),
        "the starting network": start_from not in (None, plan.start_from),
        "the agent to exploit": (target and agents.load(target, game).name) != plan.target,
        "the opponents": _league_names(opponents, game) not in ([], plan.opponents),
        "the network's size": any(
            settings[key] != plan.settings.get(key) for key in _FIXED_FOR_A_RUN if key in settings
        ),
    }
    for what, differs in conflicts.items():
        if differs:
            raise SpinError(f"--resume cannot change {what}; leave it out, or start a new run")
    changes: dict[str, Any] = {
        "settings": plan.settings and parse(Settings, plan.settings | settings, "settings").model_dump(),
        "commands": [*plan.commands, _command(args)],
    }
    if args.minutes or args.steps:
        changes |= {"minutes": args.minutes, "steps": args.steps}
    return plan.model_copy(update=changes)


def _check_sb3(plan: Plan, settings: dict[str, Any], processes: int) -> None:
    require("sb3_contrib", "train")
    if settings or plan.start_from or plan.opponents or processes > 1:
        raise SpinError(
            "league settings, --start-from, --opponent and torchrun are for --algo league, not sb3"
        )


def _command(args: argparse.Namespace) -> str:
    processes = int(os.environ.get("WORLD_SIZE", "1"))
    program = f"torchrun --nproc-per-node {processes} -m spin_env" if processes > 1 else "spin-env"
    return f"{program} {shlex.join(args.words)}"
