"""The duel's cards as features, so that one encoder serves all cards, including those it never saw."""

import dataclasses
from collections.abc import Iterable, Sequence

import numpy as np

from spin_env.agents.tactics.encoding import Encoding
from spin_env.games.duel.cards.vocabulary import ABILITIES, BANDS, COLORS, KINDS, TALLIES, Card, card_set_hash
from spin_env.games.duel.engine.actions import CARDS_AT
from spin_env.games.duel.game import Duel

# The actions that name a card, with "_" in its place.
_FORMS = (
    "pick _",
    "activate _",
    *(
        form + way
        for form in ("play _", "play _ head", "play _ tail", "enqueue _", "dequeue _")
        for way in ("", " parallel")
    ),
)


def encoding(game: Duel) -> Encoding:
    features = np.array([_features(card) for card in game.cards], np.float32)
    return dataclasses.replace(places(game), features=features)


def places(game: Duel) -> Encoding:
    """All of an encoding but the features."""
    planes = game.card_planes.values()
    forms = []
    for action in game.actions[CARDS_AT:]:
        verb, _, *rest = action.name.split()
        forms.append(action.card * len(_FORMS) + _FORMS.index(" ".join([verb, "_", *rest])))
    inputs = [card * len(planes) + plane for plane, cards in enumerate(planes) for card in cards]
    return Encoding(
        cards={card.id: card_set_hash([card]) for card in game.cards},
        plain_inputs=game.observation_size - len(inputs),
        planes=len(planes),
        card_inputs=np.array(inputs),
        plain_actions=CARDS_AT,
        forms=len(_FORMS),
        card_actions=np.array(forms),
    )


def _has(names: Iterable[str], order: Sequence[str]) -> list[float]:
    chosen = set(names)
    return [float(name in chosen) for name in order]


def _size(number: int, usual: int) -> list[float]:
    """Whether there is any, and how much. The scale flattens, so that an extreme card stays in range."""
    return [float(number > 0), 2 * number / (number + usual)]


def _reach(active: object, whose: str, songs: str) -> list[float]:
    return [float(bool(active) and flag) for flag in (whose == "all", songs != "samples", songs != "synths")]


def _features(card: Card) -> list[float]:
    return [
        *_has([card.kind], KINDS),
        card.kind == "effect" and card.zone == "mixer",
        *_has(card.bands, BANDS),
        *(card.volume > step for step in range(3)),
        *_has(card.colors, COLORS),
        *_has(card.excludes, COLORS),
        *_size(card.dice, 6),
        *(card.dice > step for step in (3, 6, 12)),
        *_size(card.parallel, 3),
        *_size(card.life, 24),
        *_size(card.grant, 3),
        *_has([card.grant_color], COLORS),
        card.grant > 0 and not card.grant_color,
        card.grant_per_die,
        *_size(card.discount, 2),
        *_has(card.discount_colors, COLORS),
        *_has(card.gain, COLORS),
        *_reach(card.gain, card.gain_whose, card.gain_songs),
        *_has(card.gain_if, COLORS),
        *_has(card.lose, COLORS),
        card.lose_chosen,
        *_reach(card.lose or card.lose_chosen, card.lose_whose, card.lose_songs),
        *_size(card.vp, 2),
        *_size(card.coins, 2),
        *_has(card.vp_per + card.coins_per, TALLIES),
        *_has([card.vp_color, card.coins_color], COLORS),
        bool(card.vp_per),
        max(card.vp_if_satb, card.coins_if_satb) / 2,
        *_has(card.vp_if_colors + card.coins_if_colors, COLORS),
        card.extra_die,
        card.caps_volume,
        *_has([card.ability], ABILITIES),
        *_size(card.ability_dice, 3),
        *_size(card.ability_parallel, 2),
        (card.ability_cards - 1) / 2,
        *_has(card.ability_needs, COLORS),
        *_has(card.cue_colors, COLORS),
        *_size(card.cue_discount, 3),
    ]
