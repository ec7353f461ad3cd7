"""From a card set to what the kernels read: its actions, its rows of numbers and its observation."""

import copy
import functools
from collections.abc import Sequence
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from spin_env.core.records import Floats, Records, dtype_of
from spin_env.games.duel.cards.vocabulary import ABILITIES, BANDS, COLORS, KINDS, TALLIES, Card, Names
from spin_env.games.duel.engine import actions as verbs
from spin_env.games.duel.engine.actions import Action
from spin_env.games.duel.engine.layout import FIXED
from spin_env.games.duel.engine.rulebook import SAMPLE, SYNTH, Rules
from spin_env.games.duel.engine.state import DIE_FACES, ENDS, MAX_CRATE, UNTIED

_SONG_KINDS = {"synths": 1 << SYNTH, "samples": 1 << SAMPLE, "songs": 1 << SYNTH | 1 << SAMPLE}
# The parts of the observation with an entry for each card, song, or card with a life.
_PLANES = {"hand": "card", "shown": "song", "crate": "card", "queue": "song", "bin": "card"}
_PLANES |= {"in_play": "card", "recency": "card", "expiry": "life", "from_head": "song", "from_tail": "song"}
# The fields that `Card` and `CardRow` share.
_NUMBERS = (
    *("is_song", "volume", "dice", "parallel", "life", "grant", "grant_per_die", "lose_chosen", "discount"),
    *("extra_die", "caps_volume", "ability_dice", "ability_parallel", "ability_cards", "cue_discount"),
)
_COLOR_SETS = (
    "colors",
    "excludes",
    "discount_colors",
    "gain",
    "gain_if",
    "lose",
    "ability_needs",
    "cue_colors",
)


def list_actions(cards: Sequence[Card]) -> list[Action]:
    """Every action, in index order."""
    actions = list(_plain_actions())
    for number, card in enumerate(cards):
        actions += _block(number, card.id, card.is_song)
        if card.ability:
            parallel = card.ability_parallel > 0
            actions.append(Action(f"activate {card.id}", verbs.ACTIVATE, number, parallel=parallel))
    return actions


@functools.cache
def _plain_actions() -> tuple[Action, ...]:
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
    return tuple(actions)


@functools.lru_cache(1024)  # invented sets share their blocks
def _block(number: int, id_: str, is_song: bool) -> tuple[Action, ...]:
    block = [Action(f"pick {id_}", verbs.PICK, number)]
    if is_song:
        for end, where in enumerate(ENDS):
            block += _both_ways(Action(f"play {id_} {where}", verbs.PLAY_SONG, number, end))
        block += _both_ways(Action(f"enqueue {id_}", verbs.ENQUEUE, number))
        block += _both_ways(Action(f"dequeue {id_}", verbs.DEQUEUE, number))
    else:
        block += _both_ways(Action(f"play {id_}", verbs.PLAY_CARD, number))
    return tuple(block)


def _both_ways(action: Action) -> list[Action]:
    return [action, action._replace(name=f"{action.name} parallel", parallel=True)]


def compile_rules(cards: Sequence[Card], actions: Sequence[Action]) -> Records:
    """The record for a card set, in an array of length one. The caller fills in the options."""
    table = np.zeros(1, dtype_of(Rules))
    table["card_count"] = len(cards)
    rows, moves = table["cards"][0, : len(cards)], table["moves"][0, : len(actions)]
    _compile_cards(cards, rows)
    moves[:] = [action[1:] for action in actions]
    for field, verb in (("actions", verbs.PICK), ("activate", verbs.ACTIVATE)):
        indexes = np.flatnonzero(moves["verb"] == verb)
        rows[field][moves["card"][indexes]] = indexes

    places = lay_out(cards).slices
    for field in ("crate_top", "swapping"):
        table[field] = places[field].start
    for field in _PLANES:
        table["planes"][field][0, 0] = places[field].start
        if field != "hand":
            table["planes"][field][0, 1] = places[_opponents(field)].start
    return table


def _compile_cards(cards: Sequence[Card], rows: Records) -> None:
    """A field at a time, for all the cards: numpy is slow to write one number."""

    def each(field: str) -> list[Any]:
        return list(map(attrgetter(field), cards))

    def sets(field: str, order: Names = COLORS) -> list[int]:
        return [_bit_set(names, order) if names else 0 for names in each(field)]

    for field in _NUMBERS:
        rows[field] = each(field)
    for field in _COLOR_SETS:
        rows[field] = sets(field)
    rows["kind"] = [KINDS.index(kind) for kind in each("kind")]
    rows["in_mixer"] = [
        card.kind == "loop" or (card.kind, card.zone) == ("effect", "mixer") for card in cards
    ]
    rows["bands"] = sets("bands", BANDS)
    rows["grant_color"] = [COLORS.index(color) if color else UNTIED for color in each("grant_color")]
    rows["ability"] = [("", *ABILITIES).index(ability) for ability in each("ability")]
    for change, has_it in (("gain", rows["gain"] > 0), ("lose", (rows["lose"] > 0) | rows["lose_chosen"])):
        reach = rows[f"{change}_reach"]
        reach["everyones"] = has_it & [whose == "all" for whose in each(f"{change}_whose")]
        reach["kinds"] = has_it * [_SONG_KINDS[songs] for songs in each(f"{change}_songs")]
    for name in ("vp", "coins"):
        points = rows[name]
        points["amount"] = each(name)
        points["tallies"] = sets(f"{name}_per", TALLIES)
        points["color"] = [1 << COLORS.index(color) if color else 0 for color in each(f"{name}_color")]
        points["if_satb"] = each(f"{name}_if_satb")
        points["if_colors"] = sets(f"{name}_if_colors")
        rows["scores"] |= points["amount"] > 0
    for rank, counted in (("song_rank", rows["is_song"]), ("life_rank", rows["life"] > 0)):
        rows[rank] = np.cumsum(counted) - counted


def _bit_set(names: Names, order: Names) -> int:
    return sum(1 << order.index(name) for name in set(names))


class ObservationLayout(NamedTuple):
    slices: dict[str, slice]
    low: Floats
    high: Floats
    planes: dict[str, list[int]]  # which cards each card-by-card part covers


def lay_out(cards: Sequence[Card]) -> ObservationLayout:
    """Sets of one shape get the same object, so change nothing in it."""
    songs = tuple(number for number, card in enumerate(cards) if card.is_song)
    mortals = tuple(number for number, card in enumerate(cards) if card.life)
    return _lay_out(len(cards), songs, mortals)


@functools.lru_cache(16)
def _lay_out(count: int, songs: tuple[int, ...], mortals: tuple[int, ...]) -> ObservationLayout:
    covered = {"card": list(range(count)), "song": list(songs), "life": list(mortals)}
    scopes = {"crate_top": "card", "swapping": "song", **_PLANES}
    scopes |= {_opponents(field): scope for field, scope in _PLANES.items() if field != "hand"}
    layout = copy.deepcopy(FIXED)
    for name, scope in scopes.items():
        layout.add(name, len(covered[scope]), high=MAX_CRATE)
    planes = {name: covered[scope] for name, scope in scopes.items()}
    return ObservationLayout(layout.slices, *layout.bounds(), planes)


def _opponents(plane: str) -> str:
    """The opponent's hidden hand is counted with their crate."""
    return "opponent_unseen" if plane == "crate" else f"opponent_{plane}"
