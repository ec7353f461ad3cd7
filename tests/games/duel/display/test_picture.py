import copy

import gymnasium
import numpy as np
import pytest

import spin_env
from spin_env.core.game import ALL_SEATS
from spin_env.drawing.canvas import Canvas
from spin_env.drawing.palette import GOLD
from spin_env.games import make_game
from spin_env.games.duel.display.picture import HEIGHT, WIDTH, draw
from spin_env.games.duel.display.tiles import Tile, draw_line
from tests.recorded import random_game

POSITION = {
    "night_clock": 41,
    "djs": [
        {"hand": ["hot-cue"], "crate": ["clap", "rewind"], "known": 1, "queue": ["e-ride"]},
        {"hand": ["digitom"], "crate": ["string-pad", "bass-loop"], "known": 1},
    ],
    "in_play": [
        {"card": "trance-kick", "owner": 0},
        {"card": "808-cowbell", "owner": 1},
        {"card": "highpass-riser", "owner": 1, "clock": 9, "color": "scarlet"},
    ],
}


@pytest.fixture(scope="module")
def game():
    return make_game("duel")


def picture(game, seat, *path_and_value):
    position = part = copy.deepcopy(POSITION)
    if path_and_value:
        *path, key, value = path_and_value
        for step in path:
            part = part[step]
        part[key] = value
    return draw(game, game.from_position(position, 0), seat)


@pytest.mark.parametrize(
    ("change", "seen_by"),
    [
        (("djs", 0, "hand", ["clap"]), [0]),
        (("djs", 1, "hand", ["clap"]), [1]),
        (("djs", 0, "crate", ["rewind", "clap"]), [0]),
        (("djs", 1, "crate", ["string-pad", "alto-loop"]), []),
        (("djs", 1, "known", 0), [1]),
        (("djs", 1, "shown", ["digitom"]), [ALL_SEATS, 0]),
    ],
)
def test_hidden_cards_change_only_the_picture_of_a_seat_that_knows_them(game, change, seen_by):
    seats = (ALL_SEATS, 0, 1)
    assert [s for s in seats if not np.array_equal(picture(game, s), picture(game, s, *change))] == seen_by


@pytest.mark.parametrize(
    "change",
    [
        ("to_move", 1),
        ("night_clock", 42),
        ("countdown", 1),
        ("spoiled", 1),
        ("borrowing", True),
        ("djs", 1, "dice", [3, 0]),
        ("djs", 0, "parallel", {"cyan": 2}),
        ("djs", 1, "bin", ["clap"]),
        ("djs", 0, "queue", ["clap"]),
        ("in_play", 2, "clock", 8),
        ("in_play", 2, "color", "brown"),
        ("in_play", 2, "owner", 0),
    ],
    ids=str,
)
def test_public_facts_are_drawn(game, change):
    assert not np.array_equal(picture(game, ALL_SEATS), picture(game, ALL_SEATS, *change))


def test_a_cable_crosses_the_table_only_for_a_song_that_attached_to_the_opponent(game):
    def cable(link):
        return (picture(game, 0, "in_play", 1, "link", link)[325:353, 340:] == GOLD).all(axis=2).any()

    assert [cable(link) for link in ("opponent", "own", "loop")] == [True, False, False]


def test_a_long_playlist_keeps_both_ends_in_view(game):
    places = draw_line(Canvas(600, 120), (0, 0, 600, 112), [Tile(card) for card in game.cards])
    assert len(places) == len(game.cards)
    assert places == sorted(places)
    assert places.count(places[0]) == places.count(places[-1]) == 1
    assert places[-1][0] + places[-1][2] <= 600


def test_every_stage_of_a_game_and_a_flooded_table_have_one_even_size(game):
    names = [card.id for card in game.cards]
    in_play = [{"card": name, "owner": seat, "link": "opponent"} for name in names[:21] for seat in (0, 1)]
    in_play += [{"card": name, "owner": 1} for name in names[23:]]
    flooded = game.from_position({"djs": [{"hand": names[:39]}], "in_play": in_play}, 0)
    states = random_game(game, 3)[1]
    by_phase = {int(state["phase"][0]): state for state in states}
    for state in [*by_phase.values(), states[-1], flooded]:
        image = game.picture(state, 0)
        assert (image.shape, image.dtype) == ((HEIGHT, WIDTH, 3), np.uint8)
    assert HEIGHT % 2 == WIDTH % 2 == 0


def test_the_environment_renders_the_picture():
    env = spin_env.env("duel", render_mode="rgb_array")
    env.reset(options={"position": POSITION})
    assert env.render().shape == (HEIGHT, WIDTH, 3)


def test_gymnasium_records_a_video(tmp_path):
    moviepy = pytest.importorskip("moviepy")
    env = gymnasium.make("spin/duel-v0", render_mode="rgb_array", opponent="random", curfew=4)
    env = gymnasium.wrappers.RecordVideo(env, str(tmp_path / "videos"), disable_logger=True)
    env.reset(seed=0)
    pictures, done = [env.unwrapped.render()], False
    while not done:
        _, _, done, _, _ = env.step(int(np.flatnonzero(env.unwrapped.action_masks())[0]))
        pictures.append(env.unwrapped.render())
    env.close()
    with moviepy.VideoFileClip(next((tmp_path / "videos").glob("*.mp4"))) as video:
        frames = list(video.iter_frames())
    assert len(frames) == len(pictures) > 2
    for frame, drawn in zip(frames, pictures, strict=True):
        assert np.abs(frame.astype(np.int16) - drawn).mean() < 4
