"""`spin_env.train`."""

import inspect
import os
from typing import Any

from spin_env.agents import Agent
from spin_env.core.errors import require
from spin_env.experiments.training.config import Totals
from spin_env.experiments.training.request import Keywords, Request, call_text, sort_keywords
from spin_env.experiments.training.run import Run


def train(out: str | os.PathLike[str], **settings: Any) -> Agent:
    """Train an agent by self-play in the folder `out`, and return it. The folder is then an agent spec.

        agent = spin_env.train("runs/mine", minutes=10, opponents=["rookie"], entropy=0.05)

    Args:
        minutes: The whole run's budget by the clock; ten by default.
        steps: The budget in decisions instead. With `seed` (0) and `workers`, it fixes the result.
        game: "duel" (the default), "til_dawn" or a `Game`.
        network: Trains your own torch module, which `network(observation_size, action_count, seats)` makes
            anew at each call. `module(observations, masks)` returns a logit for each action, and a value
            for each seat with the mover's first.
        inputs: What your module reads: "plain" (the default) or "cards". With "cards" it is made by
            `network(cards.sizes)`, and `module(cards, masks)` gets `views.cards` as tensors. It can then
            learn `invented` cards, and play any set (docs/unseen.md).
        start_from: A network, such as "champion" or an earlier run, whose weights the run begins with.
        teacher: Any agent but "ismcts". The run copies its probabilities and values while it is behind,
            and otherwise learns by PPO. It joins the league too. Name it wherever you cite the result.
        opponents: Specs, agents or functions of a view, which join "random" and "heuristic" in the league.
        algo: "league" (our PPO, the default) or "sb3" (MaskablePPO, which takes no settings).
        resume: Continues the run in `out`, perhaps with a larger budget or other settings. A `network`, and
            opponents that are functions, must be given again.
        overwrite: Replaces the run in `out`. Files that it did not write stay.
        device: "auto", "cpu", "cuda" or "cuda:N".
        workers: How many processes train; by default one for each core.
        move_seconds: How long an opponent of your own may think, or None for no limit.
        config: The path of a TOML file of settings, which keywords override.
        on_update: Gets a dict of numbers after each update, and stops the run by returning True.
        progress: Whether to show a progress bar.
        **settings: The trainer's settings, such as `learning_rate`, `invented` and `training_sets`, which
            `spin-env train --help` lists, and the game's options, such as `crates` and `cards`.
    """
    command = call_text("train", out=out, **settings)
    return run_training(Request(out=out, command=command, **sort_keywords(settings)))[0]


# So that `help` and a notebook's completion show the keywords, which are declared once.
_out, _settings = inspect.signature(train).parameters.values()
_parameters = [_out, *inspect.signature(Keywords).parameters.values(), _settings]
vars(train)["__signature__"] = inspect.signature(train).replace(parameters=_parameters)


def run_training(asked: Request) -> tuple[Agent, Run, Totals]:
    for module in ("torch", "tensorboard", "matplotlib"):
        require(module, "train")
    from spin_env.experiments.training.launch import launch

    return launch(asked)
