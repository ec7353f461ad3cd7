"""Runs small enough for a test."""

import socket

import spin_env
from spin_env.experiments.training.learner_state import LearnerState

BRIEF = {
    "envs": 16,
    "rollout": 16,
    "minibatches": 2,
    "snapshot_every": 2,
    "evaluations": 1,
    "evaluation_games": 6,
}
SMALL = {"first_layer": 32, "hidden_layer": 32, "embedding": 4}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def flags(settings):
    return [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]


def train(out, **keywords):
    sized = {"network", "start_from", "resume"} & keywords.keys()
    return spin_env.train(
        out, **{"steps": 500, "progress": False} | BRIEF | ({} if sized else SMALL) | keywords
    )


def state(run):
    return LearnerState.load(run / "trainer.safetensors")


def weights(run):
    return {name: array.tobytes() for name, array in state(run).weights.items()}
