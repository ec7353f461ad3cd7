"""From a card set to what the kernels read: its actions, its rows of numbers and its observation."""

import copy
from collections.abc import Iterable, Sequence

import numpy as np

from spin_env.core.layout import Layout
from spin_env.core.records import Records, dtype_of
from spin_env.games.duel.cards.vocabulary import ABILITIES, BANDS, COLORS, KINDS, TALLIES, Card
from spin_env.games.duel.engine import actions as verbs
from spin_env.games.duel.engine.actions import Action
from spin_env.games.duel.engine.layout import FIXED
from spin_env.games.duel.engine.rulebook import NO_ABILITY, SAMPLE, SYNTH, CardRow, Rules
from spin_env.games.duel.engine.state import DIE_FACES, ENDS, MAX_CRATE, UNTIED

_SONG_KINDS = {"synths": 1 << SYNTH, "samples": 1 << SAMPLE, "songs": 1 << SYNTH | 1 << SAMPLE}
# The parts of the observation with an entry for each card, song, or card with a life.
_PLANES = {"hand": "card", "shown": "song", "crate": "card", "queue": "song", "bin": "card"}
_PLANES |= {"in_play": "card", "recency": "card", "expiry": "life", "from_head": "song", "from_tail": "song"}


def list_actions(cards: Sequence[Card]) -> list[Action]:
    """Every action, in index order."""
    actions = [
        Action(f"tempo {die + 1} {value}", verbs.TEMPO, target=die, amount=value)
        for die in range(3)
        for value in range(1, DIE_FACES + 1)
    ]
    actions.append(Action("borrow", verbs.BORROW))
    actions += [Action(f"draw {count}", verbs.DRAW, amount=count) for count in range(1, verbs.MAX_DRAW + 1)]
    actions += [Action("shuffle", verbs.SHUFFLE), Action("sort", verbs.SORT_TOP)]
    actions += [Action("dig", verbs.DIG_SONG), Action("swap", verbs.SWAP)]
    for end, where in enumerate(ENDS):
        actions += _both_ways(Action(f"fly {where}", verbs.FLY, target=end))
    actions += [Action(f"fade {where}", verbs.FADE, target=end) for end, where in enumerate(ENDS)]
    actions.append(Action("done", verbs.DONE))
    actions += [Action(f"color {name}", verbs.COLOR, target=color) for color, name in enumerate(COLORS)]
    for number, card in enumerate(cards):
        actions += _block(number, card)
    return actions


def _block(number: int, card: Card) -> list[Action]:
    block = [Action(f"pick {card.id}", verbs.PICK, number)]
    if card.is_song:
        for end, where in enumerate(ENDS):
            block += _both_ways(Action(f"play {card.id} {where}", verbs.PLAY_SONG, number, end))
        block += _both_ways(Action(f"enqueue {card.id}", verbs.ENQUEUE, number))
        block += _both_ways(Action(f"dequeue {card.id}", verbs.DEQUEUE, number))
    else:
        block += _both_ways(Action(f"play {card.id}", verbs.PLAY_CARD, number))
    if card.ability:
        block.append(
            Action(f"activate {card.id}", verbs.ACTIVATE, number, parallel=card.ability_parallel > 0)
        )
    return block


def _both_ways(action: Action) -> list[Action]:
    return [action, action._replace(name=f"{action.name} parallel", parallel=True)]


def compile_rules(cards: Sequence[Card], actions: Sequence[Action]) -> Records:
    """The record for a card set, in an array of length one. The caller fills in the options."""
    table = np.zeros(1, dtype_of(Rules))
    rules: Rules = table[0]
    rules.card_count = len(cards)
    songs = mortals = 0
    for row, card in zip(rules.cards, cards, strict=False):
        _compile_card(card, row)
        row.song_rank, row.life_rank = songs, mortals
        songs += card.is_song
        mortals += card.life > 0
    table["moves"][0, : len(actions)] = [action[1:] for action in actions]
    for index, action in enumerate(actions):
        if action.verb == verbs.PICK:
            rules.cards[action.card].actions = index
        elif action.verb == verbs.ACTIVATE:
            rules.cards[action.card].activate = index
    return table


def _compile_card(card: Card, row: CardRow) -> None:
    for name in CardRow.__annotations__.keys() - {"bands", "vp", "coins"}:
        value = getattr(card, name, None)
        if isinstance(value, int | tuple):  # numbers and flags as they are, and sets of colors as bits
            setattr(row, name, value if isinstance(value, int) else _bit_set(value, COLORS))
    row.kind = KINDS.index(card.kind)
    row.in_mixer = card.kind == "loop" or (card.kind == "effect" and card.zone == "mixer")
    row.scores = bool(card.vp or card.coins)
    row.bands = _bit_set(card.bands, BANDS)
    row.grant_color = COLORS.index(card.grant_color) if card.grant_color else UNTIED
    row.ability = ABILITIES.index(card.ability) + 1 if card.ability else NO_ABILITY
    if card.gain:
        row.gain_reach.everyones = card.gain_whose == "all"
        row.gain_reach.kinds = _SONG_KINDS[card.gain_songs]
    if card.lose or card.lose_chosen:
        row.lose_reach.everyones = card.lose_whose == "all"
        row.lose_reach.kinds = _SONG_KINDS[card.lose_songs]
    for name, points in (("vp", row.vp), ("coins", row.coins)):
        points.amount = getattr(card, name)
        points.tallies = _bit_set(getattr(card, f"{name}_per"), TALLIES)
        points.color = _bit_set([getattr(card, f"{name}_color")], COLORS)
        points.if_satb = getattr(card, f"{name}_if_satb")
        points.if_colors = _bit_set(getattr(card, f"{name}_if_colors"), COLORS)


def _bit_set(names: Iterable[str], order: Sequence[str]) -> int:
    return sum(1 << order.index(name) for name in set(names) if name)


def lay_out(cards: Sequence[Card], rules: Rules) -> tuple[Layout, dict[str, list[int]]]:
    """The whole layout, and which cards each card-by-card part covers. The offsets go into `rules`."""
    covered = {
        "card": list(range(len(cards))),
        "song": [number for number, card in enumerate(cards) if card.is_song],
        "life": [number for number, card in enumerate(cards) if card.life],
    }
    layout, planes = copy.deepcopy(FIXED), {}

    def add(name: str, scope: str) -> int:
        planes[name] = covered[scope]
        return layout.add(name, len(covered[scope]), high=MAX_CRATE)

    rules.crate_top = add("crate_top", "card")
    rules.swapping = add("swapping", "song")
    for field, scope in _PLANES.items():
        setattr(rules.planes[0], field, add(field, scope))
    for field, scope in _PLANES.items():
        if field != "hand":  # the opponent's hidden hand is counted with their crate
            name = "unseen" if field == "crate" else field
            setattr(rules.planes[1], field, add(f"opponent_{name}", scope))
    return layout, planes
