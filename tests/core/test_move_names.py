"""A policy may answer with a move's name, wherever a policy is taken."""

import gymnasium
import numpy as np
import pytest

import spin_env
from spin_env import agents
from spin_env.agents.entrants import enter
from spin_env.agents.users.referee import ask
from spin_env.core.move_names import action_named
from spin_env.core.stack import Stack
from spin_env.games import make_game
from tests.games.duel.scenes import Scene
from tests.playing import first_legal


def first_name(view):
    return view.action_name(first_legal(view)).upper().replace("-", " ")


def reader(game, seed):
    """It answers from the text alone, with the first move listed."""

    def policy(view):
        assert "Songs in your crate" in view.text() and "From 9s" in spin_env.rules_text(view)
        return view.text().partition("\n- ")[2].split(",")[0].split(" (")[0].split(":")[0].title()

    return policy


@pytest.fixture(scope="module")
def view():
    return Scene(me={"queue": ["e-ride", "808-cowbell"], "crate": ["clap"]}).env.view()


@pytest.mark.parametrize(
    ("answer", "name"),
    [
        ("DRAW 1", "draw 1"),
        ("  Tempo 2  6.\n", "tempo 2 6"),
        ("`play E-Ride head`", "play e-ride head"),
        ("**Play 808 Cowbell (tail)**", "play 808-cowbell tail"),
        ('- "dequeue e\N{NON-BREAKING HYPHEN}ride"', "dequeue e-ride"),
    ],
)
def test_case_spacing_and_punctuation_do_not_matter(view, answer, name):
    assert view.action_name(action_named(view, answer)) == name


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("play E-Ride", "names no move; the nearest legal moves are 'play e-ride head', 'play e-ride tail'"),
        ("draw 2", "is not legal: .*crate.*; the nearest legal moves are 'draw 1'"),
        *[
            (text, "names no move")
            for text in ("", "19", "draw -1", "tempo 16", "not draw 1", "draw 1 or dig")
        ],
        pytest.param("draw " * 100_000, r"^.{80} names no move", id="endless"),
    ],
)
def test_an_answer_that_names_no_legal_move_is_refused_with_the_nearest(view, answer, cause):
    with pytest.raises(spin_env.IllegalAction, match=cause):
        action_named(view, answer)


def holding(*titles):
    """A view with loops of these titles in hand, and the names of the moves that play them."""
    cards = [{"title": title, "kind": "loop", "volume": 1, "dice": 1, "parallel": 1} for title in titles]
    ids = [card.id for card in make_game("duel", cards=cards).cards[-len(titles) :]]
    scene = Scene(me={"hand": ids, "parallel": {"any": 1}}, options={"cards": cards})
    return scene.env.view(), [f"play {id_}" for id_ in ids]


def test_any_title_will_do():
    titles = [
        "DJ\N{RIGHT SINGLE QUOTATION MARK}s Straße",
        "Rock 'n' Roll #2",
        "Cut -6 dB",
        "Wobble\N{TRADE MARK SIGN}",
        "Cafe\N{COMBINING ACUTE ACCENT}",
        "Play",
    ]
    view, names = holding(*titles)
    for title, name in zip(titles, names, strict=True):
        assert view.action_name(action_named(view, f"Play {title.upper()}")) == name
        assert view.action_name(action_named(view, f"`play {title} (parallel)`")) == f"{name} parallel"


def test_cards_that_differ_only_in_spacing_need_their_own_title_or_id():
    view, (joined, spaced) = holding("Hihat", "Hi Hat")
    for answer, name in {"Play Hihat": joined, "Play Hi Hat": spaced, "play hi-hat": spaced}.items():
        assert view.action_name(action_named(view, answer)) == name
    with pytest.raises(spin_env.IllegalAction, match="more than one move"):
        action_named(view, "play hi_hat")


@pytest.mark.parametrize(("game", "options"), [("duel", {"curfew": 10}), ("til_dawn", {})])
def test_names_play_the_same_match_as_numbers(game, options):
    by_names = agents.batched(lambda views: np.array([first_name(views[row]) for row in range(len(views))]))
    results = [
        spin_env.match(policy, "random", game=game, games=2, seed=0, progress=False, **options).to_dict()
        for policy in (first_legal, first_name, by_names)
    ]
    assert not any(result["forfeits"]["a"] for result in results)
    assert len({(result["score"], result["mean_moves"]) for result in results}) == 1


def test_a_bad_name_forfeits_its_own_game_alone():
    game = make_game("duel")
    stack = Stack.deal(game, range(3), history=True)
    policy = agents.batched(lambda views: ["Pick Clap", "pick clapp", game.action_index("done")])
    actions, forfeits = ask(enter(policy, game), stack, stack.rows, stack.rows)
    assert actions[[0, 2]].tolist() == [game.action_index("pick clap"), game.action_index("done")]
    assert list(forfeits) == [1] and "the nearest legal moves are 'pick clap'" in forfeits[1].cause


def test_an_isolated_agent_reads_invented_cards_and_answers_by_name():
    options = {"cards": spin_env.invent(1, in_place=False), "curfew": 9}
    result = spin_env.match(f"py:{__name__}:reader", "random", games=2, seed=0, progress=False, **options)
    assert result.to_dict()["forfeits"]["a"] == 0


def test_an_environments_opponent_may_answer_by_name():
    env = gymnasium.make("spin/duel-v0", opponent=lambda view: "Done", seat=1)
    env.reset(seed=0)
    assert env.unwrapped.view().history == ((0, env.unwrapped.action_index("done")),)
    with pytest.raises(
        spin_env.SpinError, match=r"opponent played an illegal.*nearest legal moves are 'done'"
    ):
        gymnasium.make("spin/duel-v0", opponent=lambda view: "dome", seat=1).reset(seed=0)
