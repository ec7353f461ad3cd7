"""Telling whether a user's agent is the one that played some stored games, by playing a few again.

No hook sees all that code may depend on: a compiled library opens files itself, and a setting may come from
the environment. But a run repeats from its seed, so an agent that has changed shows it in its moves.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from spin_env.agents.users.forfeits import MISHAPS
from spin_env.experiments.evaluation.arena.jobs import Job
from spin_env.experiments.evaluation.arena.sessions import Played, Session

Play = Callable[[Iterable[tuple[Job, Session]], int], Iterator[tuple[Job, Played]]]


def changed_agents(jobs: Iterable[Job], play: Play) -> set[str]:
    """Those that do not repeat their stored games. `play` takes sessions, and the number of their deals."""
    samples = {job: deals for job in jobs if job.unproven and (deals := _sample(job))}
    sessions = ((job, session) for job, deals in samples.items() for session in job.sessions(deals))
    differing: defaultdict[Job, list[int]] = defaultdict(list)
    for job, played in play(sessions, sum(map(len, samples.values()))):
        differing[job] += _differing(job, played)
    # A global generator's draws and a network's rounding depend on which games are played side by side.
    # So a deal that differs gets a second chance, in the company that it first had.
    batches = {job: _largest_batch(job, deals) for job, deals in differing.items() if deals}
    changed: set[str] = set()
    in_order = sorted(batches, key=lambda job: len(job.unproven))  # first those in which blame is certain
    wanted = ((job, batches[job]) for job in in_order if changed.isdisjoint(job.unproven))
    for job, played in play(wanted, sum(len(batch.deals) for batch in batches.values())):
        if changed.isdisjoint(job.unproven) and _differing(job, played):
            changed |= job.unproven
    return changed


def _sample(job: Job) -> list[int]:
    """Deals from all through the pairing, and some with forfeits, which is where a repair would show."""
    held = job.file.held(job.a, job.b, job.deals)
    forfeited = job.file.held(job.a, job.b, job.deals, only_forfeited=True)
    return sorted({*_spread(held), *_spread(forfeited)})


def _spread(deals: list[int]) -> list[int]:
    """The square root of their number: what that can miss shrinks as fast as a score's interval does."""
    size = math.ceil(math.sqrt(len(deals)))
    return [deals[(2 * number + 1) * len(deals) // (2 * size)] for number in range(size)]


def _differing(job: Job, played: Played) -> list[int]:
    """A deal that was lost to a mishap is no evidence. If it differs, all like it are played again."""
    stored = list(job.file.not_repeated(played))
    deals = [deal.deal for deal in stored if MISHAPS.isdisjoint(deal.faults)]
    if len(deals) < len(stored):
        job.file.forget_mishaps(job.a, job.b)
    return deals


def _largest_batch(job: Job, deals: list[int]) -> Session:
    # The first releases stored no batches, so theirs are all one, which is cut as it was then.
    batches = (
        session
        for deal in deals
        for session in job.sessions(job.file.batch_of(job.a, job.b, deal))
        if deal in session.deals
    )
    return max(batches, key=lambda session: len(session.deals))
