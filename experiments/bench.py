"""Measure random-play speed, with the observation and mask built at every step, beside peers."""

import argparse
import importlib.util
import json
import math
import os
import random
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from spin_env.adapters.aec import SpinEnv
from spin_env.batch import MAX_SIZE, Batch
from spin_env.core.devices import CPU, Device, make_device
from spin_env.core.errors import say
from spin_env.core.game import Game
from spin_env.experiments.arguments import add_game_arguments, add_json_argument, game_from, positive, whole

ROUNDS = 5
PEER = "OpenSpiel gin_rummy"
PGX_GAMES = ("kuhn_poker", "leduc_holdem", "sparrow_mahjong")  # its bridge needs a download
STEPS = 20  # of a batch, in one burst


class Contender(NamedTuple):
    burst: Callable[[], int]  # plays for a moment, and returns how many steps it took
    observation_size: int
    actions: int


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seconds", type=positive, default=3.0, help="time for each contender (default: 3)")
    parser.add_argument(
        "--size",
        type=whole(1, MAX_SIZE),
        help="games in the batch (default: 512, or 4,096 for each thread with --threads, or 65,536 on a GPU)",
    )
    parser.add_argument("--device", default="cpu", help="cpu, cuda, cuda:N or auto (default: cpu)")
    parser.add_argument(
        "--threads", type=whole(1, 256), default=1, help="also time a batch on so many threads"
    )
    add_game_arguments(parser)
    add_json_argument(parser)


def run(args: argparse.Namespace) -> None:
    game, device = game_from(args), make_device(args.device, args.threads)
    threaded = args.threads > 1 and not device.is_gpu
    size = args.size or (65_536 if device.is_gpu else min(4096 * args.threads, 65_536) if threaded else 512)
    main, many = device if device.is_gpu else CPU, f"Batch, {args.threads} threads"
    contenders = {
        "Batch": batch_contender(Batch(game, size, args.seed, device=main), reuse=False),
        "Batch with out=": batch_contender(Batch(game, size, args.seed, device=main), reuse=True),
    }
    if threaded:
        contenders[many] = batch_contender(Batch(game, size, args.seed, device=device), reuse=True)
    contenders["AEC loop"] = aec_contender(SpinEnv(game), args.seed)
    contenders |= peers(device, size, args.seed)
    # CPU time is steadier on a busy machine, but shows nothing of what more threads or a GPU gain.
    by_wall = threaded or device.is_gpu
    speeds = measure(contenders, args.seconds, time.perf_counter if by_wall else time.process_time)
    report: dict[str, Any] = {
        "game": game.id,
        "device": device.name,
        "clock": "wall" if by_wall else "cpu",
        "batch_size": size,
        "observation_size": game.observation_size,
        "actions": game.action_count,
        "state_bytes": game.state_dtype.itemsize,
        "first_step_seconds": first_step_seconds(game),
        "steps_per_second": speeds,
        "sizes": {
            name: {"observation_size": one.observation_size, "actions": one.actions}
            for name, one in contenders.items()
        },
        "times_gin_rummy": {name: speeds[name] / speeds[PEER] for name in speeds if PEER in speeds},
        "times_one_thread": speeds[many] / speeds["Batch with out="] if threaded else None,
    }
    print(json.dumps(report) if args.json else _as_text(report))


def peers(device: Device, size: int, seed: int) -> dict[str, Contender]:
    """Those that are installed. Pgx runs on the same kind of device as we do, and the others on one core."""
    found = {}
    if importlib.util.find_spec("pyspiel"):
        found[PEER] = gin_rummy_contender(seed)
    if importlib.util.find_spec("pygame"):
        import pettingzoo

        found["PettingZoo connect_four"] = aec_contender(
            pettingzoo.make("aec", "classic/connect_four-v3"), seed
        )
    if importlib.util.find_spec("pgx"):
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # JAX would take most of the GPU
        try:
            place = importlib.import_module("jax").devices("gpu" if device.is_gpu else "cpu")[0]
        except RuntimeError:
            say("Pgx is left out, since this JAX cannot use the GPU")
        else:
            found |= {f"Pgx {name}": pgx_contender(name, place, size, seed) for name in PGX_GAMES}
    return found


def measure(contenders: dict[str, Contender], seconds: float, clock: Callable[[], float]) -> dict[str, float]:
    """Median steps per second. Contenders take turns, so that a busy spell hits them all."""
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    for contender in contenders.values():
        contender.burst()  # loads or compiles
    for _ in tqdm(range(ROUNDS), desc="timing", unit="round", leave=False, delay=1):
        for name, contender in contenders.items():
            steps, start = 0, clock()
            while (spent := clock() - start) < seconds / ROUNDS or not steps:
                steps += contender.burst()
            samples[name].append(steps / spent)
    return {name: float(np.median(speeds)) for name, speeds in samples.items()}


def batch_contender(batch: Batch, reuse: bool) -> Contender:
    out = batch.observe() if reuse else None

    def burst() -> int:
        for _ in range(STEPS):
            batch.observe(out)
            batch.step(batch.random_actions())
        batch.device.wait()
        return STEPS * batch.size

    return Contender(burst, batch.game.observation_size, batch.game.action_count)


def pgx_contender(name: str, place: Any, size: int, seed: int) -> Contender:
    """One compiled call draws the actions, steps, restarts, and builds the observations and masks."""
    jax, pgx, tools = map(importlib.import_module, ("jax", "pgx", "pgx.experimental"))
    env = pgx.make(name)
    step_all = jax.vmap(tools.auto_reset(env.step, env.init))

    def advance(state: Any, key: Any) -> tuple[Any, Any]:
        key, choosing, dealing = jax.random.split(key, 3)
        actions = tools.act_randomly(choosing, state.legal_action_mask)
        return step_all(state, actions, jax.random.split(dealing, size)), key

    compiled, key = jax.jit(advance), jax.device_put(jax.random.PRNGKey(seed % 2**31), place)
    now = jax.jit(jax.vmap(env.init))(jax.random.split(key, size)), key

    def burst() -> int:
        nonlocal now
        for _ in range(STEPS):
            now = compiled(*now)
        jax.block_until_ready(now)
        return STEPS * size

    return Contender(burst, math.prod(now[0].observation.shape[1:]), now[0].legal_action_mask.shape[1])


def aec_contender(env: Any, seed: int) -> Contender:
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

    first = env.last()[0]
    return Contender(burst, first["observation"].size, first["action_mask"].size)


def gin_rummy_contender(seed: int) -> Contender:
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

    return Contender(burst, observer.tensor.size, mask.size)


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
        f"{report['game']} on {report['device']}: {report['state_bytes']:,} bytes of state, "
        f"batches of {report['batch_size']:,}, timed in {report['clock'].replace('cpu', 'CPU')} time",
        f"{'observation':>38}{'actions':>9}{'steps a second':>16}{'x gin_rummy' if ratios else '':>13}",
    ]
    for name, speed in report["steps_per_second"].items():
        sizes = "{observation_size:>12}{actions:>9}".format(**report["sizes"][name])
        lines.append(f"{name:26}{sizes}{speed:>16,.0f}" + (f"{ratios[name]:>13.1f}" if ratios else ""))
    if report["times_one_thread"]:
        lines.append(f"With out=, the threads ran {report['times_one_thread']:.2f} times as fast as one")
    lines.append(f"From starting Python to the first step: {report['first_step_seconds']:.2f} s")
    if not ratios:
        lines.append("To compare with OpenSpiel and PettingZoo, run in a clone: pip install '.[bench]'")
    return "\n".join(lines)
