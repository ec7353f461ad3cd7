"""`spin_env.balance`, and the tryout that gives each crate its player."""

import json
from pathlib import Path

import pytest

import spin_env
from spin_env import balance
from spin_env.agents import built_in_names
from spin_env.experiments.evaluation.arena.resuming import Runner
from spin_env.experiments.evaluation.balance import players
from spin_env.experiments.evaluation.balance.games_file import GamesFile
from spin_env.experiments.evaluation.balance.players import try_out
from spin_env.experiments.evaluation.reports.balance import BalanceResult
from spin_env.games.duel.cards.crates import load_crate
from spin_env.games.duel.game import Duel
from spin_env.replays.replay import Replay
from tests.games.duel.cards.saved_forms import SAMPLES

RISERS = {"trance-kick": 1, "digitom": 1, "e-ride": 1, "highpass-riser": 20, "lowpass-riser": 20}
SMALL = {"crates": {"risers": RISERS, "standard": "standard"}, "games": 8, "worth_games": 0, "only": "clap"}
SMALL |= {"curfew": 20, "workers": 1, "progress": False}


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    return balance(**SMALL, out=folder, record=folder / "replays"), folder


def headers(folder):
    return [json.loads(path.read_text().partition("\n")[0]) for path in folder.glob("games/*.jsonl")]


def test_every_built_in_tries_out_on_other_deals_with_the_studys_options(studied):
    result, folder = studied
    assert {row["agent"] for row in result.tryout if row["crate"] == "risers"} == set(built_in_names())
    assert {header["seed"] for header in headers(folder)} == {0}
    assert {(h["seed"] != 0, h["options"]["curfew"]) for h in headers(folder / "tryout")} == {(True, 20)}
    assert len(list((folder / "replays").iterdir())) == result.games == 24


def test_the_report_names_the_players_who_played(studied):
    result, folder = studied
    for replay in map(Replay.load, (folder / "replays").iterdir()):
        crates = ["risers" if crate == RISERS else "standard" for crate in replay.game.options["crates"]]
        assert list(replay.players) == [result.players[crate] for crate in crates]
    page = result.files["report"].read_text()
    assert "Who plays each crate" in page and all(name in page for name in result.players.values())
    for crate, player in result.players.items():
        assert [crate, player] in [line.split()[:2] for line in str(result).splitlines()]
    stored = json.loads(result.files["findings"].read_text())
    assert stored | {"files": 0} == result.to_dict() | {"files": 0} and stored["players"] == result.players


def test_an_interrupted_tryout_resumes_to_the_same_result(studied, tmp_path, monkeypatch):
    appended, append = [], GamesFile.append

    def append_or_interrupt(file, played):
        if len(appended) == 20 and not (tmp_path / "interrupted").exists():
            (tmp_path / "interrupted").touch()
            raise KeyboardInterrupt
        appended.append((file.path, *played.records["deal"]))
        append(file, played)

    monkeypatch.setattr(GamesFile, "append", append_or_interrupt)
    monkeypatch.setattr(BalanceResult, "to_html", lambda _: "")
    with pytest.raises(KeyboardInterrupt):
        balance(**SMALL, out=tmp_path)
    assert balance(**SMALL, out=tmp_path).to_dict() | {"files": 0} == studied[0].to_dict() | {"files": 0}
    assert len(set(appended)) == len(appended) > 20


def test_a_crate_may_have_candidates_of_its_own(tmp_path):
    runner, crate = Runner(workers=1), tuple(RISERS.items())
    with runner.lineup(Duel()) as lineup:
        names = [lineup.enter(lambda view: None, "mute"), lineup.enter("allrounder", "mine")]
        assert try_out({crate: names}, 16, 0, lineup, tmp_path, runner)[crate].best == "mine"


def test_a_named_agent_needs_no_tryout_and_nothing_is_kept_without_out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = balance([RISERS, "printed"], 4, agent="random", worth_games=0, workers=1)
    assert result.players == {"crate 1": "random-v0", "printed": "random-v0"} and result.tryout == []
    assert str(result).startswith("random-v0 against itself: 12 games") and not list(Path().iterdir())


def test_the_sample_of_version_2_opens_and_has_todays_keys(studied):
    sample, findings = json.loads((SAMPLES / "balance-v2.json").read_text()), studied[0].to_dict()
    assert sample.keys() <= findings.keys() and sample["tryout"][0].keys() <= findings["tryout"][0].keys()
    assert sample["players"]["risers"] in str(BalanceResult(sample))


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"crates": []}, "crates must be a list"),
        ({"crates": 3}, "crates must be a list"),
        ({"crates": [3]}, "a crate is a name"),
        ({"games": 0}, "games must be a whole number"),
        ({"worth_games": 1.5}, "worth_games must be a whole number"),
        ({"practice": -1}, "practice must be a number of minutes"),
        ({"practice": True}, "practice must be a number of minutes"),
        ({"practice": "3"}, "practice must be a number of minutes"),
        ({"practice": float("nan")}, "practice must be a number of minutes"),
        ({"practice": 1, "agent": "random"}, "one or the other"),
        ({"only": 3}, "only must be a list"),
        ({"out": 3}, "out must be the path"),
        ({"curfw": 3}, "did you mean 'curfew'"),
    ],
)
def test_a_bad_argument_is_named(keywords, message):
    with pytest.raises(spin_env.SpinError, match=message):
        balance(**keywords)


@pytest.mark.parametrize(
    ("crate", "options", "better"),
    [(RISERS, {}, "champion-v0"), ("standard", {"patience": 2}, "rookie-v0")],
    ids=["a lopsided crate", "another option"],
)
def test_the_champion_loses_a_crate_that_it_plays_badly(crate, options, better, tmp_path, monkeypatch):
    monkeypatch.setattr(players, "OPPONENT", "champion-v1")
    game, runner = Duel(**options), Runner(workers=1)
    contents = tuple(load_crate(crate, game.cards).items())
    with runner.lineup(game) as lineup:
        names = [lineup.enter("champion-v1"), lineup.enter(better)]
        tryout = try_out({contents: names}, 128, 0, lineup, tmp_path, runner)[contents]
    assert tryout.best == better and tryout.scores[better].value >= 0.5
