"""`view.text()` and `spin_env.rules_text`, for both games."""

import re

import numpy as np
import pytest

import spin_env
from spin_env.core.records import as_bytes
from spin_env.games.duel.display.card_text import rules_text, stats_text
from tests.games.duel.scenes import AT_TEN, Scene, theirs
from tests.playing import random_action

GAMES = {
    "duel": lambda: spin_env.env("duel", curfew=60),
    "invented": lambda: spin_env.env("duel", curfew=60, cards=spin_env.invent(3, in_place=False)),
    "til_dawn": lambda: spin_env.env("til_dawn"),
}
LONGEST = 14_000  # characters of both texts, which at 3.4 for a token is about 4,000 tokens


def views_of(name):
    """Of one random game: every choice in a new phase, and some of the others."""
    env, rng, phases = GAMES[name](), np.random.default_rng(0), set()
    env.reset(seed=4)
    while env.stack.running[0]:
        phase = int(env.stack.states["phase"][0])
        if phase not in phases or rng.random() < 0.15:
            yield env.view()
        phases.add(phase)
        env.step(random_action(env, rng))


def section(text, heading):
    return "\n".join(part for part in text.split("\n\n") if part.startswith(f"# {heading}"))


def offered(text):
    """The names in the lists of legal moves."""
    lines = re.findall(r"^- ([^:\n]+)", section(text, "Legal moves"), re.MULTILINE)
    return [name for line in lines for name in re.split("[,;] ", re.sub(r" \(.*?\)", "", line))]


@pytest.mark.parametrize("name", GAMES)
def test_each_legal_move_is_listed_once_and_no_other_in_a_text_that_fits_a_prompt(name):
    for view in views_of(name):
        text = view.text()
        assert sorted(offered(text)) == sorted(map(view.action_name, np.flatnonzero(view.action_mask)))
        assert len(spin_env.rules_text(view) + text) < LONGEST


@pytest.mark.parametrize("name", GAMES)
def test_neither_text_changes_when_the_hidden_cards_are_redrawn(name):
    """They are put straight into the view, whose own redrawing would hide a text that read them."""
    differed = 0
    for view in views_of(name):
        texts, states = (spin_env.rules_text(view), view.text()), view.views.states
        redrawn = view.views.resample(np.array([99]))
        if name == "til_dawn":
            redrawn["story"] += 1
        hidden = "booths" if name == "til_dawn" else "djs"
        differed += redrawn[hidden].tobytes() != states[hidden].tobytes()
        as_bytes(states)[:] = as_bytes(redrawn)
        assert (spin_env.rules_text(view), view.text()) == texts
    assert differed > 5


def test_games_that_differ_only_in_hidden_cards_read_alike():
    def text(hand, crate, own_crate):
        return Scene(me={"crate": own_crate}, them={"hand": hand, "crate": crate}).env.view().text()

    one = text(["rewind"], ["digibrass", "e-ride"], ["clap", "neon-hook"])
    assert one == text(["e-ride"], ["rewind", "digibrass"], ["neon-hook", "clap"])
    assert "Clap" in one and not re.search("Rewind|E-Ride|Digibrass", one)


def test_a_duel_tells_the_cards_in_sight_and_what_each_move_costs_and_does():
    scene = Scene(
        "trance-kick",
        theirs("double-time", clock=2),
        me={
            "hand": ["focal-loop"],
            "queue": ["hypnotic-stab"],
            "parallel": {"any": 3},
            "bin": ["kill-switch"],
        },
        them={"queue": ["clap"]},
    )
    text, cards = scene.env.view().text(), {card.id: card for card in scene.env.game.cards}
    for card in map(cards.get, ["trance-kick", "double-time", "focal-loop", "hypnotic-stab", "clap"]):
        assert f"{card.title}: {stats_text(card)}. {rules_text(card)}".strip() in text
    assert "Kill Switch" not in section(text, "Cards")
    keeping, ending = section(text, "Legal moves that do not end"), section(text, "Legal moves that end")
    assert "play focal-loop parallel (3s): volume 2 → 5; Double Time to the bin" in keeping
    assert re.search(r"hypnotic-stab tail parallel \(3s each\): tenor 0 → 1;.* VP 0 → 1", keeping)
    assert "fade head, fade tail (6s each): bass 1 → 0" in ending


def test_a_queued_song_that_cannot_be_played_says_why():
    scene = Scene("trance-kick", me={"dice": [1, 3], "queue": ["digitom", "clap", "techno-kick"]})
    kick, clap = section(scene.env.view().text(), "Queued songs").splitlines()[1:]
    assert clap.startswith("Clap: Clap (brown) matches neither playlist's head")
    assert kick.startswith("Techno Kick: it costs 6 dice seconds, and you can pay 4")


def test_a_move_that_risks_the_game_has_the_tables_warning():
    scene = Scene(*AT_TEN, "focal-loop", options={"curfew": 10}, night_clock=12)
    assert re.search(r"tempo 1 6.*Loses the game if the curfew die shows 1", scene.env.view().text())


def test_an_effect_in_the_bin_is_explained_once_it_could_come_back():
    text = Scene("rewind", me={"bin": ["kill-switch"]}).env.view().text()
    assert "Kill Switch: playlist effect" in text


def test_the_songs_that_a_dig_could_fetch_are_explained():
    text = Scene(me={"crate": ["clap", "rewind", "clap"]}).env.view().text()
    assert re.fullmatch(r"# .*\n2 x Clap: sample, alto.*", section(text, "Songs in your crate"))


def test_the_latest_moves_begin_with_the_seats_last_turn_and_keep_secrets():
    scene = Scene(me={"crate": ["clap"]}, them={"crate": ["e-ride"]})
    scene.play("tempo 1 1", "tempo 1 2", "draw 1", "dig", "pick e-ride")
    told = section(scene.env.view().text(), "Latest moves")
    assert told.splitlines()[1:] == ["You: draw 1", "player_1: dig, (a secret choice)"]


def test_the_worlds_theme_is_told_only_to_the_world():
    env = spin_env.env("til_dawn")
    env.reset(seed=0)
    env.step(env.action_index("theme wisdom"))
    assert "Mirror: (a secret choice)" in env.view().text() and "theme wisdom" not in env.view().text()
    env.step(env.action_index("act valor"))
    env.step(env.action_index("bet 1"))
    assert "You: theme wisdom" in env.view().text()


@pytest.mark.parametrize("name", GAMES)
def test_an_ended_game_has_a_text_with_no_moves(name):
    env, rng = GAMES[name](), np.random.default_rng(0)
    env.reset(seed=0)
    while env.stack.running[0]:
        env.step(random_action(env, rng))
    text = env.view().text()
    assert re.search("wins|draw|headline", text) and not offered(text)


@pytest.mark.parametrize("history", [False, True])
def test_each_view_of_a_batch_is_told_by_its_own_cards(history):
    batch = spin_env.Batch("duel", 3, seed=0, invented=True, history=history)
    batch.step(batch.random_actions())
    views, crates = batch.views(), set()
    for row in range(3):
        text = views[row].text()
        told = set(re.findall(r"([A-Z0-9][\w -]+): (?:synth|sample), (.*?)\.", text.replace(" x ", "\n")))
        own = {(card.title, stats_text(card).partition(", ")[2]) for card in batch.stack.game_at(row).cards}
        assert told and told <= own
        assert ("# Latest moves" in text) == history
        crates.add(section(text, "Songs"))
    assert len(crates) == 3


def test_the_rules_follow_the_options():
    options = {"curfew": 77, "patience": 9, "match": "identical", "start_die": 5}
    text = spin_env.rules_text("duel", **options)
    for words in ("From 77s", "At 154s", "After 9 spoiled", "has the same colors as", "two dice at 5"):
        assert words in text
    assert text == spin_env.rules_text(Scene(options=options).env.view())
    assert "Earn 99 hope" in spin_env.rules_text("til_dawn", threshold=99)
    for_hope = spin_env.rules_text("til_dawn", reward="hope")
    assert "your reward is the hope" in for_hope and "all three lose" not in for_hope
    with pytest.raises(spin_env.SpinError, match="did you mean 'curfew'"):
        spin_env.rules_text("duel", curfe=3)


def test_the_duels_rules_name_every_kind_of_move_and_nothing_on_a_screen():
    text = spin_env.rules_text()
    for verb in {name.split()[0] for name in spin_env.env().game.action_names}:
        assert re.search(rf"(^|, ){verb} ", section(text, "Moves"), re.MULTILINE)
    assert not re.search("Click|Marked|pill|cable|notch|Concede", text)
