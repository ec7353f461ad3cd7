"""Measure what `champion:elo=N` and `spin-env agents` read: the rating of each skill, and of each style.

A released champion's strengths never change, so a file of them that exists is left as it is.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from scipy.optimize import isotonic_regression

from spin_env.agents.agent import Agent
from spin_env.agents.built_in import NETWORKS, built_ins, shipped_file
from spin_env.agents.loading import find_built_in, load
from spin_env.agents.opponents.strength import FORMAT, FORMAT_VERSION, LearnerAgent, Strengths, strengths_file
from spin_env.agents.opponents.styles import STYLES
from spin_env.agents.search.searching_agent import SearchingAgent
from spin_env.core.game import Game
from spin_env.experiments.evaluation.arena.resuming import Runner
from spin_env.experiments.evaluation.ratings.catalogue import off_ladder_file
from spin_env.experiments.evaluation.ratings.ladder import gauntlet, ladder_for
from spin_env.experiments.evaluation.reports.results import GauntletResult
from spin_env.experiments.evaluation.tournament import play_and_report
from spin_env.files.writing import write_atomically
from spin_env.games import make_game

SEED = 11  # not the ladder's, so that a gauntlet checks the calibration on other deals
FIRST_SKILLS = (0, 0.02, 0.05, 0.1, 0.2, 0.4)  # the first network's rating rises steeply
STEPS = 3  # from each network to the next


def rate_on_other_deals(agent: Agent) -> float:
    """A gauntlet without the searching rungs, which take most of its time and have few of its games."""
    ladder, runner = ladder_for(agent.game), Runner(workers=1)
    rungs = [rung for rung in ladder.rungs if not isinstance(load(rung.agent, agent.game), SearchingAgent)]
    quick = ladder.model_copy(update={"rungs": rungs, "seed": SEED})
    with runner.lineup(agent.game) as lineup:
        schedule = gauntlet(lineup, lineup.enter(agent), quick, ladder.pinned_elo())
        return GauntletResult(*play_and_report(schedule, None, runner)).elo


def _measured_before(networks: list[Path]) -> dict[float, float]:
    """Ratings by skill along these networks, if the last is an earlier champion that had the same row."""
    if not networks or not strengths_file(networks[-1]).exists():
        return {}
    earlier = Strengths.of(networks[-1])
    return dict(zip(earlier.skills, earlier.ratings, strict=True)) if earlier.networks == networks else {}


def calibrate(game: Game, champion: str) -> None:
    """An older network that is rated higher comes after the champion, so that the range never shrinks."""
    ladder = ladder_for(game)
    pinned, rungs = ladder.pinned_elo(), ladder.agents[: ladder.agents.index(champion) + 1]
    row = sorted((name for name in rungs if name in NETWORKS), key=pinned.__getitem__)
    networks, place = [shipped_file(game, name) for name in row], row.index(champion)
    known = _measured_before(networks[:place])
    for skill in (*FIRST_SKILLS, *(round(1 + step / STEPS, 3) for step in range(STEPS * place))):
        if skill > max(known, default=-1):
            known[skill] = rate_on_other_deals(LearnerAgent(f"skill {skill}", game, 0, networks, skill))
            print(f"skill {skill}: {known[skill]:.0f}", flush=True)
    ratings, firsts = np.unique(isotonic_regression(list(known.values())).x.round(), return_index=True)
    points = {list(known)[first]: int(rating) for first, rating in zip(firsts, ratings, strict=True)}
    points = {skill: rating for skill, rating in points.items() if rating < pinned[champion]}
    points |= {skill: round(pinned[name]) for skill, name in enumerate(row[place:], place + 1)}
    stored = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "networks": [path.name for path in networks],
        "skills": list(points),
        "ratings": list(points.values()),
    }
    write_atomically(strengths_file(networks[place]), json.dumps(stored) + "\n")


def rate_the_rest(game: Game, champion: str) -> None:
    ladder = ladder_for(game)
    specs = [name for name in built_ins(game) if name not in ladder.agents]
    specs += [f"{champion}:style={style}" for style in STYLES.get(game.id, {})]
    elo = {spec: round(rate_on_other_deals(load(spec, game))) for spec in specs}
    write_atomically(
        off_ladder_file(ladder), json.dumps({"ladder": ladder.name, "elo": elo}, indent=2) + "\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="duel")
    parser.add_argument("--champion", default="champion", metavar="NAME")
    args = parser.parse_args()
    game = make_game(args.game)
    champion = find_built_in(args.champion, game).name
    if not strengths_file(shipped_file(game, champion)).exists():
        calibrate(game, champion)
    rate_the_rest(game, find_built_in("champion", game).name)


if __name__ == "__main__":
    main()
