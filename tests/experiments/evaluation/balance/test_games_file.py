from spin_env.experiments.evaluation.arena.jobs import Job
from spin_env.experiments.evaluation.arena.records import LOSS, WIN
from spin_env.experiments.evaluation.arena.resuming import Runner
from spin_env.experiments.evaluation.balance.games_file import GamesFile
from spin_env.games.duel.game import Duel
from spin_env.replays.replay import Replay


def test_two_players_keep_their_seats(tmp_path):
    runner = Runner(workers=1, record=tmp_path / "replays")
    with runner.lineup(Duel()) as lineup:
        names = [lineup.enter("heuristic"), lineup.enter(lambda view: None, "mute")]
        for players, result in ((names, WIN), (names[::-1], LOSS)):
            file = GamesFile(tmp_path, lineup.game, 0, {name: lineup.contestants[name] for name in players})
            runner.complete([Job(file, lineup, *players, 2)], tmp_path)
            assert [game.result for game in file.outcomes(2)] == [result] * 4
    replays = [Replay.load(path) for path in (tmp_path / "replays").iterdir()]
    assert [replay.players[replay.moves[-1]["seat"]] for replay in replays] == ["mute"] * 8
