import dataclasses

import pytest

from spin_env.games.duel.cards.spellings import FIELDS
from spin_env.games.duel.cards.vocabulary import Card, built_in_cards
from spin_env.games.duel.display.card_text import rules_text, stats_text

BUILT_IN = {card.id: card for card in built_in_cards()}
EVERYTHING = Card(
    "Everything", "effect", zone="mixer", bands=("bass",), volume=1, colors=("grey",), excludes=("cyan",),
    dice=1, parallel=2, life=3, grant=4, grant_color="grey", grant_per_die=True, discount=5,
    discount_colors=("grey",), gain=("grey",), gain_whose="all", gain_songs="synths", gain_if=("cyan",),
    lose=("brown",), lose_chosen=True, lose_whose="all", lose_songs="samples", vp=6, vp_per=("bin-song",),
    vp_color="grey", vp_if_satb=1, vp_if_colors=("grey",), coins=7, coins_per=("mix-song",),
    coins_color="cyan", coins_if_satb=2, coins_if_colors=("cyan",), extra_die=True, caps_volume=True,
    ability="cue", ability_dice=8, ability_parallel=9, ability_needs=("grey",), cue_colors=("brown",),
    cue_discount=10,
)  # fmt: skip


@pytest.mark.parametrize(
    ("card", "text"),
    [
        ("background-beta", ""),
        ("supportive-omega", "1 VP. 1 coin while SATB is 2 or more."),
        ("clap", "Grants 6 parallel seconds a turn for playing brown songs."),
        ("hard-cut-tremolo", "All songs gain grey and lose brown."),
        ("highpass-riser", "All synths lose a color chosen on entering play. 2 VP."),
        ("well-tempered-timing", "1 coin per song in your bin and per song in both playlists."),
        ("extra-hands", "1 VP. Activate for 2s parallel: draw 1 card."),
    ],
)
def test_rules_read_as_sentences(card, text):
    assert rules_text(BUILT_IN[card]) == text


@pytest.mark.parametrize("field", [f for f in FIELDS if f not in ("title", "kind", "clave", "source")])
def test_every_field_of_the_rules_shows_in_the_text(field):
    card = EVERYTHING
    if field == "ability_cards":
        card = dataclasses.replace(card, ability="draw", ability_cards=2)
    without = dataclasses.replace(card, **{field: getattr(Card, field)})
    assert (stats_text(card), rules_text(card)) != (stats_text(without), rules_text(without))
