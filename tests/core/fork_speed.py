"""For docs/figures.md: forks a second beside a batch's steps, in CPU time."""

import statistics
import time

import spin_env


def rate(work, count):
    started = time.process_time()
    for _ in range(40):
        work()
    return 40 * count / (time.process_time() - started)


def rates(game):
    batch = spin_env.Batch(game, 512, seed=0)

    def step():
        batch.observe(), batch.step(batch.random_actions())

    def fork():
        batch.views(slice(256)).fork(16, seed=0)

    rate(step, 512), fork()
    return [(rate(step, 512), rate(fork, 256 * 16)) for _ in range(5)]


if __name__ == "__main__":
    for game in ("duel", "til_dawn"):
        rounds = rates(game)
        steps, forks = map(statistics.median, zip(*rounds, strict=True))
        ratio = statistics.median(forks / steps for steps, forks in rounds)
        print(f"{game}: {forks:,.0f} forks and {steps:,.0f} steps a second, ratio {ratio:.2f}")
