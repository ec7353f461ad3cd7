import json
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from spin_env import agents
from spin_env.core.errors import SpinError
from spin_env.core.stack import Stack
from spin_env.experiments.cli import main
from spin_env.experiments.evaluation.arena import resuming
from spin_env.experiments.evaluation.arena.lineup import Lineup
from spin_env.experiments.evaluation.balance.games_file import GamesFile, cards_played
from spin_env.experiments.evaluation.balance.study import plan_study
from spin_env.experiments.evaluation.reports import balance as report
from spin_env.experiments.evaluation.reports import tournament as tournament_report
from spin_env.games.duel.cards.spellings import BUILT_IN
from spin_env.games.duel.game import Duel
from spin_env.replays.replay import Replay
from tests.experiments.evaluation.arena.support import run_json
from tests.games.duel.cards.saved_forms import SAMPLES, saved

# The Anthem wins the game for whoever has it alone; the Brick can never be paid for.
CARDS = """title,kind,dice,parallel,vp
<b>Anthem</b> $1$,sample,1,,12
Brick,effect,,18,
"""
ANTHEM = "b-anthem-b-1"


@pytest.fixture
def balance(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path, "cards.csv", CARDS)
    saved(tmp_path, "strong.txt", f"{ANTHEM}\nClap")
    saved(tmp_path, "weak.txt", "Brick\nClap")

    def run(*words, status=0, page=False):
        """Returns the findings, or else what was printed."""
        if not page:  # drawing it takes longer than the games
            monkeypatch.setattr(report, "to_html", lambda findings: "")
        start = [
            "balance",
            "--agent",
            "heuristic",
            "--cards",
            "cards.csv",
            "--option",
            "curfew=30",
            "--workers",
            "1",
            "--games",
            "24",
        ]
        assert main([*start, "--crates", "strong.txt", "weak.txt", *words]) == status
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in words and not status else out + err

    return run


def count_sessions(monkeypatch, stop_after=None):
    """Notes the deals of each session that is played, and can press Ctrl-C."""
    deals, play = [], resuming.play_sessions

    def counted(*arguments):
        for played in play(*arguments):
            if len(deals) == stop_after:
                raise KeyboardInterrupt
            deals.append(len(played.records) // 2)
            yield played

    monkeypatch.setattr(resuming, "play_sessions", counted)
    return deals


def test_finds_the_worth_of_cards_whose_worth_is_known(balance, tmp_path):
    findings = balance("--json", page=True)
    cards = {card["id"]: card for card in findings["cards"]}
    assert (cards[ANTHEM]["worth"], cards[ANTHEM]["played"], cards[ANTHEM]["crate"]) == (0.5, 1, "strong")
    assert cards[ANTHEM]["worth_ci"][0] > 0.1
    assert (cards["brick"]["worth"], cards["brick"]["played"], cards["brick"]["crate"]) == (0, 0, "weak")
    assert cards["brick"]["worth_ci"][0] < 0 < cards["brick"]["worth_ci"][1]

    pairings = {(row["a"], row["b"]): row for row in findings["pairings"]}
    rivals, weak = pairings["strong", "weak"], pairings["weak", "weak"]
    assert (rivals["score"], rivals["first_seat_score"], rivals["draw_rate"]) == (1, 0.5, 0)
    assert (weak["draw_rate"], weak["endings"]) == (1, {"closed": 0, "curfew": 24, "forfeit": 0})

    files = findings.pop("files")
    assert json.loads((tmp_path / files["findings"]).read_text()) == findings
    page = (tmp_path / files["report"]).read_text()
    assert page.count("<figure") == 5 and "strong scores 1.00" in page
    assert "&lt;b&gt;Anthem&lt;/b&gt; $1$" in page and "<b>" not in page
    sample = json.loads((SAMPLES / "balance-v1.json").read_text())
    assert sample.keys() <= findings.keys()
    assert all(sample[part][0].keys() <= findings[part][0].keys() for part in ("pairings", "cards"))


def test_figures_agree_with_the_recorded_games(balance, tmp_path):
    findings = balance(
        "--crates", "standard", "--agent", "greedy", "--worth-games", "0", "--record", "games", "--json"
    )
    first_seat, moves, claps = [], [], []
    for path in (tmp_path / "games").iterdir():
        replay = Replay.load(path)
        stack, owners = Stack.deal(replay.game, [replay.seed]), set()
        for move in replay.moves:
            stack.step(np.array([replay.game.action_index(move["action"])]))
            owners |= {
                e["owner"] for e in replay.game.to_position(stack.state(0))["in_play"] if e["card"] == "clap"
            }
        first_seat.append((stack.states["rewards"][0, 0] + 1) / 2)
        moves.append(len(replay.moves))
        claps.append(len(owners) / 2)
    (mirror,) = findings["pairings"]
    assert mirror["games"] == len(moves) == 24
    assert mirror["first_seat_score"] == pytest.approx(np.mean(first_seat))
    assert mirror["draw_rate"] == pytest.approx(first_seat.count(0.5) / 24)
    assert mirror["mean_moves"] == pytest.approx(np.mean(moves))
    clap = next(card for card in findings["cards"] if card["id"] == "clap")
    assert clap["played"] == pytest.approx(np.mean(claps)) and clap["played"] > 0 and clap["worth"] is None


def test_a_card_that_flies_into_play_counts_and_one_that_is_binned_does_not():
    game = Duel(crates=[{"grey-loop": 1}, {"headliner-break": 1}])
    actions = [game.action_index(name) for name in ("done", "done", "fly tail", "fly tail")]
    loop = [card.id for card in game.cards].index("grey-loop")
    assert cards_played(game, np.array([0, 0]), [actions, actions[:2]]) == [(1 << loop, 0), (0, 0)]


def test_a_new_card_in_no_crate_is_added_to_the_first_with_room(tmp_path):
    game = Duel(cards=[{"title": "New", "kind": "loop", "dice": 1}])
    full = str(saved(tmp_path, "full.txt", "60 Clap"))
    trials = {t.card.id: t for t in plan_study(game, ["random", full, "printed"], 8, 8).trials}
    new = trials["new"]
    assert (new.crate.name, new.added) == ("printed", True)
    assert Counter(dict(new.with_card)) - Counter(dict(new.without)) == {"new": 1}
    assert not trials["clap"].without  # the crate would be empty
    assert "digitom" not in dict(trials["digitom"].without)


def test_a_changed_card_is_measured_and_edits_are_named_in_the_report(balance, tmp_path):
    edits = f"title,{BUILT_IN},vp\nDigiTom,change,9\nRewind,remove,\n"
    saved(tmp_path, "cards.csv", edits)
    saved(tmp_path, "claps.txt", "2 Clap")
    findings = balance("--crates", "claps.txt", "--games", "4", "--json", page=True)
    assert [(card["id"], card["added"]) for card in findings["cards"] if card["worth"]] == [("digitom", True)]
    assert "Rewind (removed), DigiTom (changed)" in Path(findings["files"]["report"]).read_text()


def test_an_interrupted_run_resumes_with_no_game_lost_or_played_twice(balance, monkeypatch):
    words = ["--agent", "random", "--crates", "printed", "random", "--games", "600"]
    words += ["--only", "e-ride", "--json"]
    with monkeypatch.context() as patch:
        in_one_go = count_sessions(patch)
        expected = balance(*words, "--out", "whole")
    with monkeypatch.context() as patch:
        before = count_sessions(patch, stop_after=1)
        assert "the same command resumes" in balance(*words, status=130)
    after = count_sessions(monkeypatch)
    assert balance(*words) | {"files": 0} == expected | {"files": 0}
    assert 0 < before[0] < 300 and before + after == in_one_go


def test_two_workers_find_what_one_finds(balance):
    words = ("--agent", "random", "--crates", "printed", "warehouse", "--only", "e-ride", "--json")
    one, two = (balance(*words, "--workers", workers, "--out", workers) for workers in "12")
    assert one | {"files": 0} == two | {"files": 0}


def test_an_edited_card_inherits_no_games(balance, tmp_path):
    words = ("--out", "out", "--only", ANTHEM, "--json")
    assert balance(*words)["cards"][0]["worth"] == 0.5
    saved(tmp_path, "cards.csv", CARDS.replace(",12", ",0"))
    assert balance(*words)["cards"][0]["worth"] == 0


def test_forfeits_are_counted_and_their_cause_is_shown(balance, tmp_path, monkeypatch):
    saved(tmp_path, "broken_dj.py", "def make(game, seed):\n    return lambda view: 1 / 0\n")
    monkeypatch.syspath_prepend(tmp_path)
    out = balance("--agent", "py:broken_dj:make", "--crates", "weak.txt", "--worth-games", "0")
    assert "forfeited 24 games" in out and "ZeroDivisionError" in out


def test_a_study_of_the_first_release_goes_on_with_its_agent(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(report, "to_html", lambda findings: "")
    crate = saved(tmp_path, "few.txt", "Trance Kick\n2 Clap")
    words = ["balance", "--crates", crate, "--games", 4, "--worth-games", 0, "--out"]
    (tmp_path / "games").mkdir()
    shutil.copy(SAMPLES / "balance-games-v1.json", tmp_path / "games" / "392f698f.json")
    played = count_sessions(monkeypatch)
    findings = run_json(capsys, *words, tmp_path, "--agent", "heuristic-v0")
    assert (findings["agent"], findings["pairings"][0]["mean_moves"], played) == ("heuristic-v0", 194, [])


def test_a_checkpoint_replaced_during_a_study_changes_nothing(balance, monkeypatch):
    networks, append = Path(agents.__file__).with_name("ladder"), GamesFile.append
    shutil.copy(networks / "duel-rookie-v0.safetensors", "live.safetensors")
    words = [
        "--agent",
        "./live.safetensors",
        "--crates",
        "printed",
        "warehouse",
        "--worth-games",
        "0",
        "--json",
    ]
    expected = balance(*words, "--out", "before")["pairings"]

    def replace_and_append(file, played):
        shutil.copy(networks / "duel-champion-v0.safetensors", "live.safetensors")
        append(file, played)

    monkeypatch.setattr(GamesFile, "append", replace_and_append)
    assert balance(*words, "--out", "during")["pairings"] == expected
    assert balance(*words, "--out", "during")["pairings"] != expected  # and the new one inherits no games


def test_a_study_and_a_tournament_share_a_folder_and_lose_nothing(balance, monkeypatch, capsys):
    monkeypatch.setattr(tournament_report, "to_html", lambda _: "<!doctype html><title>Tournament</title>")
    words = ["tournament", "greedy", "--games", 2, "--out", "both"]
    before = {path: Path(path).read_bytes() for path in run_json(capsys, *words)["files"].values()}
    files = balance("--out", "both", "--crates", "weak.txt", "--worth-games", "0", "--json", page=True)[
        "files"
    ]
    assert Path(files["report"]) == Path("both/balance-report.html")
    assert {path: Path(path).read_bytes() for path in before} == before
    Path(files["report"]).replace("both/report.html")
    assert Path(run_json(capsys, *words)["files"]["report"]) == Path("both/tournament-report.html")
    assert "<title>Balance" in Path("both/report.html").read_text()


def test_an_agent_that_hangs_forfeits(balance, tmp_path):
    saved(
        tmp_path,
        "sleepy_dj.py",
        "import time\ndef make(game, seed):\n    return lambda view: time.sleep(99)\n",
    )
    words = ["--agent", "py:sleepy_dj:make", "--crates", "weak.txt", "--games", "2", "--worth-games", "0"]
    assert balance(*words, "--move-seconds", "0.2", "--json")["forfeits"]["games"] == 2


def kept_games(folder):
    game = Duel(crates={"trance-kick": 1, "clap": 2})
    with Lineup(game) as lineup:
        lineup.enter("heuristic-v0")
    return GamesFile(folder, game, 0, lineup.contestants)


@pytest.mark.parametrize(
    "sample", ["balance-games-v1.json", "balance-games-v2.jsonl", "balance-games-v3.jsonl"]
)
def test_kept_games_of_every_version_open(tmp_path, sample):
    shutil.copy(SAMPLES / sample, tmp_path / f"392f698f{(SAMPLES / sample).suffix}")
    file = kept_games(tmp_path)
    file.open()
    assert file.missing("heuristic-v0", "heuristic-v0", 3) == [2]
    assert [(game.result, game.moves, game.had(1, 8)) for game in file.outcomes(2)] == [
        (1, moves, 1) for moves in (205, 205, 183, 183)
    ]


@pytest.mark.parametrize("change", [{"version": 3}, {"moves": [1]}, {"results": [7] * 4}, {"cards_0": 1}])
def test_damaged_games_of_version_1_are_refused(tmp_path, change):
    file = kept_games(tmp_path)
    content = json.loads((SAMPLES / "balance-games-v1.json").read_text())
    file.path.with_suffix(".json").write_text(json.dumps(content | change))
    with pytest.raises(SpinError, match="damaged"):
        file.open()
    assert not file.path.exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--only", "clop"], "did you mean 'clap'"),
        (["--crates", "printed", "Printed"], "given twice"),
        (["--crates", "nowhere.txt"], "nowhere.txt: no such file"),
        (["--agent", "heurstic"], "did you mean 'heuristic'"),
        (["--option", "crates=printed"], "with --crates"),
        (["--out", "cards.csv"], "cannot use cards.csv"),
    ],
)
def test_bad_input_exits_with_2_and_its_cause(balance, words, message):
    assert message in balance(*words, status=2)


def test_a_game_without_crates_is_refused(capsys):
    assert main(["balance", "--game", "til_dawn"]) == 2
    assert "til_dawn has none" in capsys.readouterr().err
