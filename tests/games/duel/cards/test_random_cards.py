"""Randomly generated valid cards and crates play to the end under bounds checks."""

import json
import random
from collections import Counter

import numba
import numpy as np
import pytest

from spin_env import agents
from spin_env.core.game import ALL_SEATS
from spin_env.core.stack import Stack
from spin_env.core.stream import derive_many
from spin_env.core.view import Views
from spin_env.games.duel.cards.spellings import FIELDS
from spin_env.games.duel.cards.vocabulary import (
    ABILITIES,
    BANDS,
    COLORS,
    KINDS,
    MAX_CARDS,
    TALLIES,
    built_in_cards,
)
from spin_env.games.duel.display.card_text import rules_text
from spin_env.games.duel.game import Duel
from tests.games.duel.cards.saved_forms import load_cards, saved

ROOM = MAX_CARDS - len(built_in_cards())
MOST_MOVES = 3000  # far more than the night clock allows


def random_card(rng, title):
    def number(low, high):
        return rng.choice([low, high, rng.randint(low, high), rng.randint(low, min(high, 4))])

    def some(names, least=1):
        return rng.sample(names, rng.choice([least, 1, 2, len(names)]))

    def sometimes(**fields):
        return fields if rng.random() < 0.4 else {}

    def reach(name):
        songs = rng.choice(["songs", "synths", "samples"])
        return {f"{name}_whose": rng.choice(["own", "all"]), f"{name}_songs": songs}

    kind = rng.choice(KINDS)
    card = {"title": title, "kind": kind, "dice": number(0, 18), "parallel": number(0, 18)}
    card[rng.choice(["dice", "parallel"])] = rng.choice([1, 2, number(1, 18)])
    card |= sometimes(bands=some(BANDS)) | sometimes(volume=number(0, 3)) | {"colors": some(COLORS, 0)}
    card |= sometimes(
        grant=number(1, 12), **sometimes(grant_color=rng.choice(COLORS)), **sometimes(grant_per_die=True)
    )
    card |= sometimes(discount=number(1, 18), discount_colors=some(COLORS, 0))
    card |= sometimes(gain=some(COLORS), **sometimes(gain_if=rng.sample(COLORS, 2)), **reach("gain"))
    chosen = rng.random() < 0.5
    card |= sometimes(lose=some(COLORS, int(not chosen)), lose_chosen=chosen, **reach("lose"))
    card |= sometimes(extra_die=True) | sometimes(caps_volume=True)
    if kind == "effect":
        card |= {"zone": rng.choice(["playlist", "mixer"]), "life": number(0, 120)} | sometimes(
            excludes=some(COLORS)
        )
    if kind == "sample":
        card["clave"] = "".join(rng.choices("x.", k=16))
    for points in ("vp", "coins"):
        if kind != "loop" and rng.random() < 0.5:
            tallies = some(TALLIES, 0)
            card |= {points: number(1, 12), f"{points}_per": tallies, f"{points}_if_satb": number(0, 3)}
            if set(tallies) - set(BANDS):
                card |= sometimes(**{f"{points}_color": rng.choice(COLORS)})
            if kind != "effect":
                card |= sometimes(**{f"{points}_if_colors": some(COLORS)})
    if rng.random() < 0.5:
        price = rng.choice(["ability_dice", "ability_parallel"])
        card |= {"ability": rng.choice(ABILITIES), price: number(1, 18)} | sometimes(
            ability_needs=some(COLORS)
        )
        if card["ability"] == "draw":
            card["ability_cards"] = number(1, 5)
        if card["ability"] == "cue":
            card |= {"cue_colors": some(COLORS), "cue_discount": number(0, 18)}
    return card


def random_cards(rng, count):
    return [random_card(rng, f"Card {number}") for number in range(count)]


def random_game(seed):
    rng = random.Random(seed)
    cards = random_cards(rng, rng.choice([1, 6, 20, ROOM]))
    titles = [card["title"] for card in cards] + [card.title for card in rng.sample(built_in_cards(), 3)]
    crates = [Counter(rng.choices(titles, k=rng.choice([60, 60, rng.randint(1, 60)]))) for _ in range(2)]
    return Duel(
        crates=crates, cards=cards, patience=rng.choice([0, 5]), match=rng.choice(["shared", "identical"])
    )


def play_to_the_end(game, spec, games):
    """Returns the games, and the verbs of the actions taken."""
    agent, stack, verbs = agents.load(spec, game), Stack.deal(game, list(range(games))), set()
    for move in range(MOST_MOVES):
        rows = np.flatnonzero(stack.running)
        if not len(rows):
            return stack, verbs
        assert (stack.legal[rows, -1] > 0).all()
        actions = agent.act_batch(Views(game, stack.states, rows), derive_many(move, rows))
        verbs |= {game.action_names[action].split()[0] for action in actions}
        stack.step(actions, rows)
        observations = stack.observe(stack.to_move)
        assert (game.observation_low <= observations).all() and (observations <= game.observation_high).all()
    raise AssertionError("a game did not end")


def cards_of(position, seat):
    dj = position["djs"][seat]
    in_play = [entry["card"] for entry in position["in_play"] if entry["owner"] == seat]
    return Counter(dj["crate"] + dj["hand"] + dj["queue"] + dj["bin"] + in_play)


@pytest.mark.parametrize(
    ("spec", "seeds", "games"),
    [
        ("random", range(40), 16),
        ("greedy", range(40, 48), 4),
        ("heuristic", range(48, 68), 4),
        ("ismcts:sims=4", range(68, 74), 1),
    ],
)
def test_random_cards_and_crates_play_to_the_end(spec, seeds, games):
    assert numba.config.BOUNDSCHECK or numba.config.DISABLE_JIT
    all_verbs = set()
    for seed in seeds:
        game = random_game(seed)
        stack, verbs = play_to_the_end(game, spec, games)
        all_verbs |= verbs
        assert (stack.states["rewards"].sum(axis=1) == 0).all()
        assert (game.scores(stack.states) >= 0).all()
        assert game.text(stack.state(0), ALL_SEATS)
        for row in range(games):
            position = game.to_position(stack.state(row))
            assert [cards_of(position, seat) for seat in range(2)] == game.options["crates"], seed
    assert all_verbs >= ({"play", "fly", "activate", "color"} if spec == "random" else {"play"})


def test_the_generator_uses_the_whole_vocabulary_and_both_file_forms_carry_it(tmp_path):
    written = [random_cards(random.Random(seed), ROOM) for seed in range(3)]
    used = set()
    for fields in written:
        cards = load_cards(fields)
        used |= {name for card in cards for name in card.to_dict()}
        assert all("  " not in rules_text(card) for card in cards)
        toml = "".join(
            "[[card]]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in card.items()) for card in fields
        )
        cells = [[card.get(name, "") for name in FIELDS] for card in fields]
        csv = "\n".join(
            ",".join(" ".join(c) if isinstance(c, list) else str(c) for c in row) for row in [FIELDS, *cells]
        )
        assert (
            load_cards(saved(tmp_path, "a.toml", toml)) == load_cards(saved(tmp_path, "a.csv", csv)) == cards
        )
    assert used == set(FIELDS) - {"source"}


def test_built_in_actions_keep_their_indexes_when_cards_are_added():
    plain, extended = Duel(), Duel(cards=random_cards(random.Random(0), ROOM))
    assert extended.action_names[: plain.action_count] == plain.action_names
    assert len(set(extended.action_names)) == extended.action_count > plain.action_count
    assert extended.card_hash != plain.card_hash
