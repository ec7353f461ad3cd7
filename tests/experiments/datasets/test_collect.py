import errno
import json
import os
import struct
import tracemalloc
import zipfile
from pathlib import Path

import minari
import numpy as np
import pytest

import spin_env
from spin_env import agents
from spin_env.experiments.cli import main
from spin_env.experiments.datasets import episodes as episodes_module

SAMPLE = Path(__file__).parents[2] / "samples" / "data-set-v1.npz"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "minari"))


def read(path):
    with np.load(path) as file:
        return dict(file) | {"metadata": json.loads(file["metadata"].item())}


def collected(*arguments, **keywords):
    return read(spin_env.collect(*arguments, out="data.npz", overwrite=True, **keywords).path)


def check_against_the_environment(data):
    """Play each game again through PettingZoo, which pays a seat all that it earned since its last move."""
    about, stops = data["metadata"], data["lengths"].cumsum()
    env = spin_env.env(about["game"], **about["options"])
    players = [agents.load(name, env.unwrapped.game) for name in about["players"]]
    assert (about["episodes"], about["decisions"]) == (len(stops), stops[-1])
    assert np.flatnonzero(data["terminals"]).tolist() == (stops - 1).tolist()
    for game in range(about["games"]):
        episodes = np.flatnonzero(data["games"] == game)
        assert data["seats"][episodes].tolist() == list(range(len(env.possible_agents)))
        assert data["players"][episodes].tolist().index(0) == game % len(episodes)
        env.reset(seed=int(data["seeds"][episodes[0]]))
        starts = stops[episodes] - data["lengths"][episodes]
        rows, owed = starts.copy(), np.zeros(len(episodes))
        for name in env.agent_iter():
            seat = env.possible_agents.index(name)
            seen, reward, over, _, _ = env.last()
            row, episode = rows[seat], episodes[seat]
            owed[seat] += reward
            if row > starts[seat]:
                assert data["rewards"][row - 1] == pytest.approx(owed[seat], abs=1e-5)
                owed[seat] = 0
            if over:
                assert row == stops[episode]
                assert (data["final_observations"][episode] == seen["observation"]).all()
                env.step(None)
                continue
            assert (data["observations"][row] == seen["observation"]).all()
            assert (data["masks"][row] == seen["action_mask"]).all()
            probabilities, values = players[data["players"][episode]].predict(env.unwrapped.view().views)
            np.testing.assert_allclose(data["probabilities"][row], probabilities[0], atol=1e-3)
            np.testing.assert_allclose(
                data["values"][row], np.nan if values is None else values[0], atol=1e-3
            )
            assert probabilities[0, data["actions"][row]] > 0
            env.step(data["actions"][row])
            rows[seat] += 1


@pytest.mark.parametrize(
    "options", [{"curfew": 40}, {"game": "til_dawn"}, {"game": "til_dawn", "reward": "hope"}]
)
def test_episodes_are_what_the_environment_gives(options):
    data = collected("champion-v0", "heuristic", games=5, **options)
    assert data["metadata"]["games"] == 5 and data["rewards"].any()
    check_against_the_environment(data)


def test_the_sample_of_version_1_opens_and_has_todays_arrays():
    data, new = read(SAMPLE), collected("random", games=1, curfew=10)
    assert (data["metadata"]["format"], data["metadata"]["version"]) == ("spin-env data set", 1)
    check_against_the_environment(data)
    assert data["metadata"].keys() == new.pop("metadata").keys() and new.keys() == data.keys() - {"metadata"}
    assert all(
        (data[name].dtype, data[name].shape[1:]) == (new[name].dtype, new[name].shape[1:]) for name in new
    )


def test_only_the_agents_episodes_can_be_kept():
    both, own = (
        collected("rookie", "random", games=101, only_agent=only, curfew=20) for only in (False, True)
    )
    episodes = both["players"] == 0
    assert episodes.sum() == 101 == len(set(both["seeds"]))
    for name in own.keys() - {"metadata"}:
        kept = episodes if len(both[name]) == 202 else np.repeat(episodes, both["lengths"])
        np.testing.assert_array_equal(own[name], both[name][kept])
    # The likeliest move is played as often as the file says.
    best = own["probabilities"].argmax(axis=1)
    assert np.mean(own["actions"] == best) == pytest.approx(own["probabilities"].max(axis=1).mean(), abs=0.04)


def test_a_seed_fixes_the_file_whatever_the_workers_and_no_game_repeats():
    spec, settings = "rookie:temperature=0", {"games": 140, "curfew": 10}
    one, two, other = (
        collected(spec, seed=seed, workers=workers, **settings) for seed, workers in ((1, 1), (1, 2), (2, 1))
    )
    np.testing.assert_equal(one, two)
    assert not set(one["seeds"]) & set(other["seeds"])
    assert len(np.unique(collected(spec, games=20)["final_observations"], axis=0)) == 40


def test_a_function_has_no_opinions_and_forfeited_games_are_left_out():
    def flaky(view):
        return view.action_mask.argmax() if view.seat else -5

    with pytest.warns(spin_env.SpinWarning, match=r"3 games were forfeited .* flaky \(IllegalAction"):
        data = collected(flaky, "rookie", games=6, curfew=10)
    assert data["games"].tolist() == [1, 1, 3, 3, 5, 5] and data["metadata"]["forfeits"] == 3
    is_function = np.repeat(data["players"] == 0, data["lengths"])
    for name in ("probabilities", "values"):
        assert (np.isnan(data[name]) == is_function[:, None]).all()
    assert (data["actions"] == data["masks"].argmax(axis=1))[is_function].all()
    with pytest.raises(spin_env.SpinError, match=r"every game was forfeited.*ZeroDivisionError"):
        spin_env.collect(lambda view: 1 / 0, games=2, out="none.npz")
    assert [path.name for path in Path().iterdir()] == ["data.npz"]


def test_a_mixture_records_the_opinions_of_whoever_played():
    data = collected(agents.mixture({"rookie": 1, "random": 1}), games=20, curfew=10)
    unknown = [set(part) for part in np.split(np.isnan(data["values"][:, 0]), data["lengths"].cumsum()[:-1])]
    assert {frozenset(each) for each in unknown} == {frozenset([True]), frozenset([False])}


def doing(deed, after):
    """A policy that does something once it has met so many games."""
    met = set()

    def policy(views):
        met.update(views.ids.tolist())
        if len(met) > after:
            deed()
        return views.masks.argmax(axis=1)

    return agents.batched(policy)


def interrupt():
    raise KeyboardInterrupt


def test_a_users_file_is_never_replaced_unasked():
    mine = Path("data.npz")
    result = spin_env.collect(doing(lambda: mine.write_text("mine"), 0), games=1, out=mine, curfew=10)
    assert read(result.path)["metadata"]["games"] == 1
    with pytest.raises(spin_env.SpinError, match="already exists"):
        spin_env.collect("random", out=mine)
    assert mine.read_text() == "mine"


def test_ctrl_c_saves_the_finished_games_under_another_name(capsys):
    Path("data.npz").write_text("mine")
    with pytest.raises(KeyboardInterrupt):
        collected(doing(interrupt, 128), "rookie", games=1000, workers=1, curfew=10)
    assert sorted(path.name for path in Path().iterdir()) == ["data-partial.npz", "data.npz"]
    data = read("data-partial.npz")
    assert data["metadata"]["interrupted"] and data["metadata"]["games"] == 128 == len(data["lengths"]) / 2
    assert Path("data.npz").read_text() == "mine" and "data-partial.npz" in capsys.readouterr().err


def test_memory_does_not_grow_with_the_games(monkeypatch):
    monkeypatch.setattr(episodes_module, "_BYTES_AT_ONCE", 1_000_000)  # which would hide a small leak

    def peak(games):
        tracemalloc.start()
        spin_env.collect("rookie", games=games, out=f"{games}.npz", workers=1, progress=False, curfew=10)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(2)
    assert peak(1024) < 1.3 * peak(256)


def test_the_file_is_the_same_when_not_even_one_game_fits_in_memory(monkeypatch):
    whole = collected("rookie", "random", games=7, only_agent=True)
    monkeypatch.setattr(episodes_module, "_BYTES_AT_ONCE", 1)
    np.testing.assert_equal(collected("rookie", "random", games=7, only_agent=True), whole)


def test_the_file_is_a_sound_zip_for_a_reader_that_trusts_either_header():
    path = Path(spin_env.collect("random", games=3, out="data.npz").path)
    with zipfile.ZipFile(path) as archive:
        assert archive.testzip() is None
        info = archive.getinfo("observations.npy")
    assert info.compress_size < info.file_size / 5
    start = path.read_bytes()[info.header_offset :]
    method, crc = struct.unpack_from("<8xH4xI", start)
    sizes = struct.unpack_from("<QQ", start, 34 + len(info.filename))
    assert (method, crc, sizes) == (zipfile.ZIP_DEFLATED, info.CRC, (info.file_size, info.compress_size))


def test_a_full_disk_leaves_the_old_file_and_no_other(monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("data.npz").write_text("mine")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(spin_env.SpinError, match=r"cannot write data\.npz: No space"):
        collected("random", games=2)
    assert [path.read_text() for path in Path().iterdir()] == ["mine"]


def test_minari_keeps_invented_cards():
    spin_env.collect("random", games=2, minari="cards-v0", cards=spin_env.invent(3), crates="cyan")
    loaded = minari.load_dataset("cards-v0")
    assert (
        loaded.recover_environment().unwrapped.game.card_hash
        == loaded.storage.metadata["spin_env"]["card_hash"]
    )


@pytest.mark.parametrize("game", ["duel", "til_dawn"])
def test_minari_loads_the_same_episodes(game):
    settings = {"agent": "champion-v0", "opponent": "random", "games": 4, "game": game}
    data, result = collected(**settings), spin_env.collect(**settings, minari="spin/mine-v0")
    loaded = minari.load_dataset("spin/mine-v0")
    assert (loaded.total_episodes, loaded.total_steps) == (result.episodes, len(data["actions"]))
    assert list(minari.list_local_datasets()) == ["spin/mine-v0"] and not list(Path("minari").glob(".*"))
    assert loaded.storage.metadata["spin_env"] == data["metadata"]
    episodes = list(loaded.iterate_episodes())
    for name, part in {
        "observations": lambda each: each.observations[:-1],
        "final_observations": lambda each: each.observations[-1:],
        "actions": lambda each: each.actions,
        "rewards": lambda each: each.rewards,
        "terminals": lambda each: each.terminations,
        "masks": lambda each: each.infos["action_mask"][:-1],
        "probabilities": lambda each: each.infos["probabilities"][:-1],
        "values": lambda each: each.infos["values"][:-1],
        "players": lambda each: each.infos["player"][:1],
    }.items():
        np.testing.assert_array_equal(np.concatenate(list(map(part, episodes))), data[name])
    env = loaded.recover_environment()
    assert env.observation_space == loaded.observation_space and env.spec.kwargs["opponent"] == "random-v0"
    assert all(seen in env.observation_space for seen in episodes[0].observations)


def test_minari_replaces_a_data_set_only_if_asked_and_only_with_a_whole_one():
    settings = {"minari": "mine-v0", "curfew": 5, "workers": 1}
    spin_env.collect("random", games=1, **settings)
    with pytest.raises(spin_env.SpinError, match="already has mine-v0"):
        spin_env.collect("random", games=2, **settings)
    spin_env.collect("random", games=2, overwrite=True, **settings)
    with pytest.raises(KeyboardInterrupt):
        spin_env.collect(doing(interrupt, 128), "rookie", overwrite=True, only_agent=True, **settings)
    sizes = {name: minari.load_dataset(name).total_episodes for name in minari.list_local_datasets()}
    assert sizes == {"mine-v0": 4, "mine-partial-v0": 128}


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({}, "give either out"),
        ({"out": "a.npz", "minari": "a-v0"}, "give either out"),
        ({"out": "notes.txt", "overwrite": True}, "must end in .npz"),
        ({"out": 3}, "must be a file's path"),
        ({"out": "notes.txt/a.npz"}, "cannot write"),
        ({"out": "a.npz", "games": 0}, "games"),
        ({"minari": "../a-v0"}, "has the form"),
        ({"minari": "mine"}, "has the form"),
    ],
)
def test_bad_input_is_refused_before_any_game(keywords, message):
    Path("notes.txt").write_text("mine")
    with pytest.raises(spin_env.SpinError, match=message):
        spin_env.collect(doing(interrupt, 0), **keywords)
    assert [path.name for path in Path().iterdir()] == ["notes.txt"]


def test_the_command(capsys):
    line = ["collect", "heuristic", "--opponent", "random", "--games", "4", "--game", "til_dawn"]
    line += ["--only-agent", "--out", "runs/a.npz"]
    assert main(line) == 0 and "in 4 episodes to runs/a.npz" in capsys.readouterr().out
    assert main(line) == 2 and "already exists" in capsys.readouterr().err
    assert main([*line, "--overwrite", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["decisions"] == len(read("runs/a.npz")["actions"])
