"""Stored games count only for the agent that played them."""

import json
import shutil
import warnings
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

import spin_env
from spin_env.core.errors import SpinWarning
from spin_env.experiments.evaluation.reports import balance as balance_report
from spin_env.experiments.evaluation.reports import tournament as tournament_report
from tests.experiments.evaluation.arena.players import spec
from tests.experiments.evaluation.arena.support import deals_in, lines_of, run_json, use_small_ladder

MINE, RESULTS = "py:mine:make", Path("cup/results.jsonl")
PLAYS_BY_CHOICE = """
import os
import numpy as np
{start}
def make(game, seed):
    def act(view):
        {move}
        return np.flatnonzero(view.action_mask)[int(CHOICE)]
    return act
"""
NOT_REPEATED, EDITED = "does not repeat its games", "has changed, so its games"


@pytest.fixture(autouse=True)
def in_scratch_folder_without_plots(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for report in (balance_report, tournament_report):
        monkeypatch.setattr(report, "to_html", lambda _: "")


def write_agent(start="", move=""):
    Path("mine.py").write_text(PLAYS_BY_CHOICE.format(start=start, move=move))


def cup(agents=(MINE,), games=8, out="cup", **settings):
    result = spin_env.tournament(agents, games, out=out, workers=1, curfew=15, **settings)
    return result.to_dict() | {"files": {}}


def resumed(*arguments, **settings):
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*played again", SpinWarning)
        return cup(*arguments, **settings)


def as_the_first_releases_wrote(path):
    new = ("dependencies", "checksum", "batch", "faults", "move_seconds")
    lines = [{key: line[key] for key in line if key not in new} for line in lines_of(path)]
    lines[0] |= {"version": 1, "package_version": "0.2.0"}
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))


def choose_everywhere(choice, monkeypatch):
    Path("helper.py").write_text(f"CHOICE = {choice}")
    Path("weights.txt").write_text(str(choice))
    save_file({"choice": np.array(choice)}, "weights.safetensors")
    monkeypatch.setenv("SPIN_TEST_CHOICE", str(choice))


COMPILED = "from safetensors.numpy import load_file; CHOICE = load_file('weights.safetensors')['choice']"
WAYS = {
    "a helper": ({"start": "from helper import CHOICE"}, EDITED),
    "a lazy import": ({"move": "from helper import CHOICE"}, EDITED),
    "a data file": ({"start": "CHOICE = open('weights.txt').read()"}, EDITED),
    "an import by name": ({"move": "CHOICE = __import__('helper').CHOICE"}, NOT_REPEATED),
    "a file read in mid-game": ({"move": "CHOICE = open('weights.txt').read()"}, NOT_REPEATED),
    "a compiled library": ({"start": COMPILED}, NOT_REPEATED),
    "the environment": ({"start": "CHOICE = os.environ['SPIN_TEST_CHOICE']"}, NOT_REPEATED),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_changed_agent_plays_again_and_no_game_is_lost(way, monkeypatch):
    code, reason = WAYS[way]
    write_agent(**code)
    choose_everywhere(0, monkeypatch)
    before, stored = cup([MINE, "heuristic"]), RESULTS.read_bytes()
    assert resumed([MINE, "heuristic"]) == before and RESULTS.read_bytes() == stored
    choose_everywhere(-1, monkeypatch)
    with pytest.warns(SpinWarning, match=reason):
        after = cup([MINE, "heuristic"])
    assert after == cup([MINE, "heuristic"], out=None) != before
    assert resumed([MINE, "heuristic"]) == after
    assert RESULTS.read_bytes().startswith(stored)
    assert len(deals_in(RESULTS)) == 12 + 8  # the built-in agents met once


def test_an_edit_that_no_game_shows_is_seen_through_packages_and_can_be_undone():
    Path("kit").mkdir()
    Path("kit/rare.py").write_text("from . import deep")
    write_agent("CHOICE = 0", "if view.seat > 5: import kit.rare")
    Path("kit/deep.py").write_text("one = 1")
    cup()
    Path("kit/deep.py").write_text("one = 2")
    with pytest.warns(SpinWarning, match=EDITED):
        cup()
    Path("kit/deep.py").write_text("one = 1")
    resumed()
    assert len(deals_in(RESULTS)) == 8


def test_balance_without_a_folder_reports_the_agent_as_it_is_now(monkeypatch, capsys):
    words = ["balance", "--agent", MINE, "--crates", "printed", "--games", 8, "--worth-games", 0]
    write_agent(COMPILED)
    choose_everywhere(0, monkeypatch)
    before = run_json(capsys, *words)["pairings"]
    choose_everywhere(-1, monkeypatch)
    after = run_json(capsys, *words)["pairings"]
    assert after == run_json(capsys, *words, "--out", "new")["pairings"] != before


def test_a_gauntlet_rates_the_agent_as_it_is_now(tmp_path, monkeypatch):
    use_small_ladder(monkeypatch, tmp_path)
    write_agent(COMPILED)
    choose_everywhere(0, monkeypatch)
    before = spin_env.rate(MINE, out="cup").to_dict()["pairings"]
    choose_everywhere(-1, monkeypatch)
    with pytest.warns(SpinWarning, match=NOT_REPEATED):
        after = spin_env.rate(MINE, out="cup").to_dict()["pairings"]
    assert after == spin_env.rate(MINE).to_dict()["pairings"] != before


def test_a_resumed_run_plays_only_a_few_deals_again():
    write_agent("CHOICE = 0; log = open('log', 'a')", "log.write('.')")
    cup(games=200)
    at_first = len(Path("log").read_text())
    resumed(games=200)
    assert 0 < len(Path("log").read_text()) - at_first < at_first / 5


@pytest.mark.parametrize("old", [False, True])
def test_an_agent_that_draws_from_global_generators_resumes(old):
    """Its draws depend on the games beside it, and a run that was extended has cut those otherwise."""
    cup([spec("careless")], games=12)
    if old:
        as_the_first_releases_wrote(RESULTS)
    longer = resumed([spec("careless")], games=20)
    assert resumed([spec("careless")], games=20) == longer
    assert len(deals_in(RESULTS)) == 10


def test_an_agent_that_ignores_its_seed_inherits_nothing():
    write_agent(move="CHOICE = np.random.default_rng().integers(-1, 1)")
    cup()
    with pytest.warns(SpinWarning, match="draws on more than its seed"):
        cup()
    assert len(deals_in(RESULTS)) == 8


def test_only_the_changed_one_of_two_users_agents_plays_again(monkeypatch):
    write_agent(COMPILED)
    choose_everywhere(0, monkeypatch)
    cup([MINE, spec("steady")])
    choose_everywhere(-1, monkeypatch)
    with pytest.warns(SpinWarning, match=f"{MINE} {NOT_REPEATED}"):
        cup([MINE, spec("steady")])
    assert len(deals_in(RESULTS)) == 12 + 8


@pytest.mark.parametrize(("failure", "deals"), [("1 / 0", 2 * 36), ("os._exit(1)", 36 + 1)])
def test_the_repair_of_a_rare_failure_is_noticed(failure, deals, monkeypatch):
    """After an error the agent is another. A crash may have been the machine's, and costs only its deal."""
    write_agent("CHOICE = 0; log = open('log', 'a')", "print(seed, file=log)")
    cup(games=2, out=None)
    seed = Path("log").read_text().split()[0]  # of a game in the first deal, which no even spread takes
    write_agent("CHOICE = 0", f"if seed == {seed} and 'SPIN_TEST_FAILS' in os.environ: {failure}")
    with monkeypatch.context() as patch:
        patch.setenv("SPIN_TEST_FAILS", "1")
        assert cup(games=72)["pairings"][0]["forfeits"]["a"] == 1
    with warnings.catch_warnings(action="ignore"):
        assert cup(games=72) == cup(games=72, out=None)
    assert len(deals_in(RESULTS)) == deals


def test_a_file_of_the_first_releases_resumes_only_for_the_same_agent(monkeypatch):
    write_agent("from helper import CHOICE")
    choose_everywhere(0, monkeypatch)
    before = cup()
    as_the_first_releases_wrote(RESULTS)
    shutil.copytree("cup", "copy")
    assert resumed() == before and len(deals_in(RESULTS)) == 4
    choose_everywhere(-1, monkeypatch)
    with pytest.warns(SpinWarning, match=NOT_REPEATED):
        assert cup(out="copy") == cup(out=None) != before


def test_old_forfeits_on_time_are_played_again_only_under_a_longer_limit():
    cup(["greedy"], games=2)
    header, deal = lines_of(RESULTS)
    deal["games"][0]["forfeit"] = {"seat": 0, "cause": "no move within 0.5 seconds"}
    RESULTS.write_text(f"{json.dumps(header)}\n{json.dumps(deal)}\n")
    as_the_first_releases_wrote(RESULTS)
    forfeits = [cup(["greedy"], 2, move_seconds=limit)["pairings"][0]["forfeits"]["a"] for limit in (0.5, 1)]
    assert forfeits == [1, 0]


def test_one_checkpoint_in_two_networks_is_two_agents():
    torch = pytest.importorskip("torch")

    def network(sign):
        class Linear(torch.nn.Linear):
            def forward(self, observations, masks):
                return sign * super().forward(observations), observations[:, :2] * 0

        return lambda size, actions, seats: Linear(size, actions)

    spin_env.train(network=network(1), steps=1, out="run", workers=1, progress=False, curfew=15)
    one, other = (spin_env.agents.load("./run", network=network(sign)) for sign in (1, -1))
    assert spin_env.match(one, other, 2, curfew=15).b == "./run#2"
    before = cup([one])
    assert resumed([one]) == before
    with pytest.warns(SpinWarning, match=NOT_REPEATED):
        assert cup([other]) == cup([other], out=None) != before


def test_a_loaded_agent_that_was_renamed_is_still_known_by_its_spec():
    weak, strong = spin_env.agents.load("random"), spin_env.agents.load("heuristic")
    weak.name = strong.name = "mine"
    expected = spin_env.match("heuristic", "random", 8, curfew=15)
    assert spin_env.match(strong, weak, 8, curfew=15).mean_moves == expected.mean_moves
    cup([weak])
    with pytest.raises(spin_env.SpinError, match="mine has changed"):
        cup([strong])


@pytest.mark.parametrize("folder", ["home/.cache/library", "kernels"])
def test_a_cache_that_the_first_run_filled_is_no_change(folder, tmp_path, monkeypatch):
    Path(folder).mkdir(parents=True)
    # The agent sets these in its own process, so that this one keeps its compiled kernels.
    places = {"HOME": str(tmp_path / "home"), "SPIN_ENV_CACHE": str(tmp_path / "kernels")}
    write_agent(f"CHOICE = 0; os.environ.update({places}); [open(f.path) for f in os.scandir({folder!r})]")
    before = cup()
    Path(folder, "entry").touch()
    assert resumed() == before
