"""Measure random-play speed on one core, with the observation and mask built at every step, beside peers."""

import argparse
import importlib.util
import json
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from tqdm import tqdm

from spin_env.adapters.aec import SpinEnv
from spin_env.batch import Batch
from spin_env.core.game import Game
from spin_env.experiments.arguments import add_game_arguments, add_json_argument, game_from, positive, whole
from spin_env.experiments.cli import run_script

Burst = Callable[[], int]  # plays for a moment, and returns how many steps it took

ROUNDS = 5
PEER = "OpenSpiel gin_rummy"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seconds", type=positive, default=3.0, help="time for each contender (default: 3)")
    parser.add_argument(
        "--size", type=whole(1, 100_000), default=512, help="games in the batch (default: 512)"
    )
    add_game_arguments(parser)
    add_json_argument(parser)


def run(args: argparse.Namespace) -> None:
    game = game_from(args)
    bursts = {
        "Batch": batch_burst(game, args.size, args.seed, reuse=False),
        "Batch with out=": batch_burst(game, args.size, args.seed, reuse=True),
        "AEC loop": aec_burst(SpinEnv(game), args.seed),
    }
    if importlib.util.find_spec("pyspiel"):
        bursts[PEER] = gin_rummy_burst(args.seed)
    if importlib.util.find_spec("pygame"):
        import pettingzoo

        bursts["PettingZoo connect_four"] = aec_burst(
            pettingzoo.make("aec", "classic/connect_four-v3"), args.seed
        )
    speeds = measure(bursts, args.seconds)
    report: dict[str, Any] = {
        "game": game.id,
        "batch_size": args.size,
        "observation_size": game.observation_size,
        "actions": game.action_count,
        "state_bytes": game.state_dtype.itemsize,
        "first_step_seconds": first_step_seconds(game),
        "steps_per_second": speeds,
        "times_gin_rummy": {name: speed / speeds[PEER] for name, speed in speeds.items()}
        if PEER in speeds
        else {},
    }
    print(json.dumps(report) if args.json else _as_text(report))


def measure(bursts: dict[str, Burst], seconds: float) -> dict[str, float]:
    """Median steps per second of CPU time. Contenders take turns, so that a busy spell hits them all."""
    samples: dict[str, list[float]] = {name: [] for name in bursts}
    for burst in bursts.values():
        burst()  # loads or compiles
    for _ in tqdm(range(ROUNDS), desc="timing", unit="round", leave=False, delay=1):
        for name, burst in bursts.items():
            steps, start = 0, time.process_time()
            while (spent := time.process_time() - start) < seconds / ROUNDS or not steps:
                steps += burst()
            samples[name].append(steps / spent)
    return {name: statistics.median(speeds) for name, speeds in samples.items()}


def batch_burst(game: Game, size: int, seed: int, reuse: bool) -> Burst:
    batch = Batch(game, size, seed)
    out = batch.observe() if reuse else None

    def burst() -> int:
        for _ in range(20):
            batch.observe(out)
            batch.step(batch.random_actions())
        return 20 * size

    return burst


def aec_burst(env: Any, seed: int) -> Burst:
    chooser = random.Random(seed)
    env.reset(seed=seed)

    def burst() -> int:
        steps = 0
        env.reset()
        for _ in env.agent_iter():
            seen, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                env.step(chooser.choice(seen["action_mask"].view(bool).nonzero()[0].tolist()))
                steps += 1
        return steps

    return burst


def gin_rummy_burst(seed: int) -> Burst:
    """OpenSpiel's quickest way from Python: an observer that writes into a numpy array in place.

    The mask is filled from the list of legal actions. Chance moves take time but are not steps, as with ours.
    """
    import pyspiel

    make_observation = importlib.import_module("open_spiel.python.observation").make_observation
    game, chooser = pyspiel.load_game("gin_rummy"), random.Random(seed)
    observer, mask = make_observation(game), np.zeros(game.num_distinct_actions(), np.int8)

    def burst() -> int:
        steps, state = 0, game.new_initial_state()
        while not state.is_terminal():
            legal, player = state.legal_actions(), state.current_player()
            if player >= 0:
                observer.set_from(state, player)
                mask.fill(0)
                mask[legal] = 1
                steps += 1
            state.apply_action(chooser.choice(legal))  # its chance outcomes are equally likely
        return steps

    return burst


def first_step_seconds(game: Game) -> float:
    """From starting Python to the end of a first step with default options: the best of three."""
    code = (
        f"import os, spin_env; env = spin_env.env({game.id!r}); env.reset(seed=0); "
        "env.step(env.last()[0]['action_mask'].argmax()); os._exit(0)"
    )
    times = []
    for _ in range(3):
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", code], check=True)
        times.append(time.perf_counter() - start)
    return min(times)


def _as_text(report: dict[str, Any]) -> str:
    ratios = report["times_gin_rummy"]
    lines = [
        f"{report['game']}: {report['observation_size']} floats, {report['actions']} actions, "
        f"{report['state_bytes']:,} bytes of state; batches of {report['batch_size']}",
        f"{'':26}{'steps a second':>15}{'x gin_rummy' if ratios else '':>13}",
    ]
    for name, speed in report["steps_per_second"].items():
        lines.append(f"{name:26}{speed:>15,.0f}" + (f"{ratios[name]:>13.1f}" if ratios else ""))
    lines.append(f"From starting Python to the first step: {report['first_step_seconds']:.2f} s")
    if not ratios:
        lines.append("To compare with OpenSpiel and PettingZoo, run in a clone: pip install '.[bench]'")
    return "\n".join(lines)


if __name__ == "__main__":
    run_script("bench")
