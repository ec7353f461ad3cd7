import pickle
from dataclasses import replace

import numpy as np
import pytest

import spin_env
from spin_env import Batch
from spin_env.games import GAME_IDS, make_game
from spin_env.games.duel.cards.card_sets import changes_of
from spin_env.games.duel.game import Duel


def run(batch, steps, rows=slice(None)):
    trace = []
    for _ in range(steps):
        trace += [array[rows].tobytes() for array in batch.observe()]
        trace += [array[rows].tobytes() for array in batch.step(batch.random_actions())]
    return trace


@pytest.mark.parametrize("name", GAME_IDS)
def test_a_game_depends_on_its_seed_and_not_on_its_neighbours(name):
    np.random.seed(1)
    small = run(Batch(name, size=3, seed=5), 700)
    np.random.seed(2)
    assert run(Batch(name, size=11, seed=5), 700, slice(3)) == small != run(Batch(name, size=3, seed=6), 700)


@pytest.mark.parametrize("name", GAME_IDS)
def test_the_first_slot_plays_the_aec_environments_games(name):
    batch, env = Batch(name, size=4, seed=9), spin_env.env(name)
    env.reset(seed=9)
    endings = 0
    while endings < 2:
        observations, masks, to_move = batch.observe()
        seen = env.observe(f"player_{to_move[0]}")
        assert np.array_equal(seen["observation"], observations[0]) and np.array_equal(
            seen["action_mask"], masks[0]
        )
        actions = batch.random_actions()
        result = batch.step(actions)
        env.step(actions[0])
        assert result.rewards[0].tolist() == list(env.rewards.values())
        assert (result.done[0], result.ending[0]) == (env.terminations["player_0"], env.stack.ending(0) or "")
        if result.done[0]:
            assert result.scores[0].tolist() == [info["score"] for info in env.infos.values()]
            endings += 1
            env.reset()


def test_reset_with_a_seed_starts_over():
    batch = Batch(size=4, seed=1)
    first = run(batch, 30)
    batch.reset(seed=1)
    assert run(batch, 30) == first
    batch.reset()
    assert run(batch, 30) != first


def test_arrays_are_fresh_unless_passed_in():
    batch = Batch(size=4, seed=0)
    first = batch.observe()
    kept = [array.copy() for array in first]
    run(batch, 9)
    assert all(map(np.array_equal, first, kept))
    assert all(a is b for a, b in zip(batch.observe(out=first), first, strict=True))
    assert all(map(np.array_equal, first, batch.observe()))


def test_a_buffer_that_does_not_fit_is_refused():
    batch = Batch(size=4, seed=0)
    observations, masks, seats = batch.observe()
    frozen = observations.copy()
    frozen.flags.writeable = False
    for bad in (observations[:3], observations.astype(float), np.asfortranarray(observations), frozen, None):
        with pytest.raises(spin_env.SpinError, match=r"out\[0\] must be"):
            batch.observe(out=(bad, masks, seats))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda actions: [*actions[:3], 0], "game 3: 'tempo 1 1'"),
        (lambda actions: [*actions[:3], actions[3] + 65536], "no action"),
        (lambda actions: actions[:3], "expected 4 actions"),
        (lambda actions: actions[:, None], "expected 4 actions"),
        (lambda actions: actions * 1.0, "whole numbers"),
        (lambda actions: [[1], 2, 3, 4], "whole numbers"),
    ],
)
def test_one_illegal_action_changes_no_game(spoil, cause):
    batch = Batch(size=4, seed=0)
    before = batch.stack.states.tobytes()
    with pytest.raises(spin_env.IllegalAction, match=cause):
        batch.step(spoil(batch.random_actions()))
    assert batch.stack.states.tobytes() == before


def test_forfeit_loses_only_that_game():
    batch = Batch(size=2, seed=0, illegal="forfeit")
    result = batch.step([batch.action_index("done"), 0])
    assert (result.rewards.tolist(), result.ending.tolist()) == ([[0, 0], [-1, 1]], ["", "forfeit"])


def test_random_actions_are_uniform():
    batch = Batch(size=12000, seed=0)
    counts = np.unique(batch.random_actions(), return_counts=True)[1]
    assert len(counts) == 12 and counts.min() > 880 and counts.max() < 1120


def test_the_spectrum_is_each_games():
    batch, env = Batch(size=8, seed=0), spin_env.env()
    run(batch, 60)
    assert batch.spectrum().shape == (8, 5) and batch.spectrum().any()
    for row, spectrum in enumerate(batch.spectrum()):
        env.reset(options={"position": batch.position(row)})
        assert np.array_equal(env.spectrum(), spectrum)


def test_a_training_mix_deals_each_kind_of_crate():
    batch = Batch(size=16, seed=0)
    batch.mix_deals(make_game().training_mix())
    crates = [batch.position(row)["djs"][0]["crate"] for row in range(16)]
    assert [len(set(crate)) for crate in crates[:12]] == [48] * 10 + [20] * 2
    assert len({tuple(crate) for crate in crates[12:]}) == 4


@pytest.mark.parametrize("name", GAME_IDS)
def test_threads_play_the_same_games_as_one(name):
    one, three = (Batch(name, size=800, seed=2, threads=threads, history=True) for threads in (1, 3))
    assert run(one, 40) == run(three, 40)
    assert one.stack.states.tobytes() == three.stack.states.tobytes()
    assert one.views()[799].history == three.views()[799].history


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ({"threads": 0}, "threads must be"),
        ({"device": "cdua"}, "did you mean 'cuda'"),
        ({"device": "cuda", "threads": 2}, "threads are for the CPU"),
        ({"history": "no"}, "True or False"),
    ],
)
def test_a_bad_setting_is_named(setting, cause):
    with pytest.raises(spin_env.SpinError, match=cause):
        Batch(size=2, **setting)


@pytest.mark.parametrize("name", GAME_IDS)
def test_views_show_what_observe_does(name):
    batch = Batch(name, size=6, seed=1)
    run(batch, 50)
    views, seen = batch.views(), batch.observe()
    assert all(map(np.array_equal, (views.observations, views.masks, views.seats), seen))
    for some in (batch.views([4, 5]), batch.views(slice(4, 6)), views.select(np.array([4, 5]))):
        assert np.array_equal(some.observations, seen[0][4:]) and some.ids.tolist() == views.ids[4:].tolist()
    assert [view.seat for view in views] == seen[2].tolist()
    assert np.array_equal(views[-1].action_mask, seen[1][5])
    for rows in ([6], [-1], [0.5], [[1]]):
        with pytest.raises(spin_env.SpinError, match="rows must be"):
            batch.views(rows)


@pytest.mark.parametrize("name", GAME_IDS)
def test_each_game_and_seat_has_an_id_of_its_own(name):
    owners, games = {}, np.zeros(3, int)
    for batch in (Batch(name, size=3, seed=0), Batch(name, size=3, seed=0)):
        for step in range(700):
            views = batch.views()
            for row, (number, seat) in enumerate(zip(views.ids, views.seats, strict=True)):
                assert owners.setdefault(number, (row, games[row], seat)) == (row, games[row], seat)
                assert number in views.live_ids
            games += batch.step(batch.random_actions()).done
            if step == 5:
                batch.reset(seed=0)
                games += 1
        games += 1
    assert len(set(owners.values())) == len(owners) > 30


@pytest.mark.parametrize("name", GAME_IDS)
def test_ended_ids_free_a_memory_as_each_game_ends(name):
    batch, memories, ended = Batch(name, size=4, seed=0), (set(), set()), 0
    for step in range(700):
        for memory, rows in zip(memories, (slice(0, 2), slice(2, 4)), strict=True):
            views = batch.views(rows)
            assert not set(views.ended_ids) & set(views.live_ids.flat)
            memory.difference_update(views.select([0]).ended_ids)
            memory.update(views.ids)
            assert memory <= set(views.live_ids.flat)
        ended += batch.step(batch.random_actions()).done.sum()
        if step == 5:
            batch.reset()
    assert ended > 4


@pytest.mark.parametrize(("name", "options"), [("duel", {"invented": 3}), ("til_dawn", {})])
def test_scores_are_those_so_far(name, options):
    batch = Batch(name, size=6, seed=0, **options)
    seen = []
    for _ in range(40):
        run(batch, 5)
        seen.append(batch.scores())
        for row, scores in enumerate(seen[-1]):
            assert scores.tolist() == batch.stack.game_at(row).scores(batch.stack.state(row))[0].tolist()
    assert np.any(seen)


def test_rows_are_numbers_a_slice_or_bools():
    views = Batch(size=4, seed=0).views()
    for rows in ([1, 3], (1, 3), slice(1, None, 2), np.arange(4) % 2 == 1, [False, True, False, True]):
        assert views.select(rows).ids.tolist() == views.ids[[1, 3]].tolist()
    assert len(views.select([])) == 0 and len(views.select([2] * 9)) == 9
    for rows in ([4], [-1], 2, [True], [0.5], [[1], [1, 2]], "1", slice(0, 1.5), slice(0, 2, 0), {1}):
        with pytest.raises(spin_env.SpinError, match="rows must be a slice, numbers from 0 to 3, or 4 bools"):
            views.select(rows)


@pytest.mark.parametrize("name", GAME_IDS)
def test_games_go_on_from_their_positions(name):
    first, second = Batch(name, size=3, seed=1), Batch(name, size=3, seed=2, history=True)
    run(first, 30), run(second, 3)
    old = second.views().ids
    second.reset(positions=[first.position(row) for row in range(3)])
    assert second.views()[0].history == () and not set(old) & set(second.stack.live_ids.flat)
    for _ in range(10):
        assert all(map(np.array_equal, first.observe(), second.observe()))
        actions = first.random_actions()
        first.step(actions), second.step(actions)


def test_bad_positions_are_named_and_change_nothing():
    batch, twin, env = Batch(size=2, seed=0), Batch(size=2, seed=0), spin_env.env(curfew=1)
    env.reset(seed=0)
    while not env.terminations["player_0"]:
        env.step(env.last()[0]["action_mask"].argmax())
    good = batch.position(0)
    for positions, cause in [
        ([good], "a list of 2, one for each game, not 1"),
        (good, "not a dict"),
        ([good, {**good, "to_move": 7}], r"positions\[1\]: .*to_move"),
        ([good, None], r"positions\[1\]"),
        ([env.position(), good], r"positions\[0\]: that game is over"),
    ]:
        with pytest.raises(spin_env.SpinError, match=cause):
            batch.reset(seed=8, positions=positions)
    assert run(batch, 300) == run(twin, 300)


def test_advance_is_a_forfeiting_step_into_the_same_arrays():
    stepped, advanced = Batch(size=8, seed=0, illegal="forfeit"), Batch(size=8, seed=0)
    results, endings = [], set()
    for step in range(250):
        actions = stepped.random_actions()
        actions[0] = -1 if step == 9 else actions[0]
        expected, result = stepped.step(actions), advanced.advance(actions)
        assert all(map(np.array_equal, expected, (*result[:3], advanced.endings[result.ending])))
        results.append(result.rewards), endings.update(expected.ending)
    assert results[0] is results[-1] and {"forfeit", "curfew"} <= endings
    with pytest.raises(spin_env.SpinError, match="contiguous int64"):
        advanced.advance(actions.astype(np.int32))


def louder(game):
    return Duel(cards=changes_of([replace(card, volume=3) if card.is_song else card for card in game.cards]))


def test_card_sets_of_one_shape_share_a_batch():
    plain = make_game()
    games, mixed = [plain, louder(plain)], Batch(plain, size=6, seed=4)
    mixed.mix_deals([(game, 0.5) for game in games])
    traces = []
    for game, group in zip(games, mixed.groups, strict=True):
        alone = Batch(game, size=6, seed=4)
        alone.reset()
        traces.append(run(alone, 150, group))
        assert run(pickle.loads(pickle.dumps(mixed)), 150, group) == traces[-1]
    run(mixed, 60)
    views = mixed.views(mixed.groups[1])
    assert views.game is games[1] and np.array_equal(views.observations, mixed.observe()[0][3:])
    with pytest.raises(spin_env.SpinError, match="different card sets"):
        _ = mixed.views().game
    assert np.array_equal(mixed.views().observations, mixed.observe()[0])
    assert [(rows.tolist(), views.game) for rows, views in mixed.views().by_card_set()] == [
        ([0, 1, 2], games[0]),
        ([3, 4, 5], games[1]),
    ]


def test_variants_must_have_one_layout():
    plain, larger = make_game(), make_game(cards=[{"title": "Hum", "kind": "loop", "dice": 1, "volume": 1}])
    with pytest.raises(spin_env.SpinError, match="same actions"):
        Batch(plain, size=4, seed=0).mix_deals([(plain, 0.5), (larger, 0.5)])


def test_the_views_of_no_games_get_no_actions():
    views = Batch("duel", size=4, seed=0).views([])
    assert [len(spin_env.agents.load(spec).act_batch(views)) for spec in ("heuristic", "champion")] == [0, 0]
