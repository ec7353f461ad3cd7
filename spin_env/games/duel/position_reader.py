"""From a position to a state, refusing all that the kernels could not safely play."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from spin_env.core.errors import SpinError, need, one_of, unknown
from spin_env.core.game import RUNNING
from spin_env.core.records import Records, dtype_of
from spin_env.core.stream import MAX_SEED, derive_many
from spin_env.files.formats import check_format
from spin_env.files.schema import Schema, parse
from spin_env.games.duel.cards.invented import invent
from spin_env.games.duel.cards.vocabulary import COLORS, Card
from spin_env.games.duel.engine import state as the
from spin_env.games.duel.engine.mixer import remix
from spin_env.games.duel.engine.piles import holds_song
from spin_env.games.duel.engine.rulebook import Rules, fill_pile, pile_cards
from spin_env.games.duel.engine.state import DJ, MAX_CRATE, NONE, InPlay, State
from spin_env.games.duel.position import GAME_ID, POSITION_VERSION

Seat = Annotated[int, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=0, le=1_000_000)]
Cards = Annotated[list[str], Field(max_length=MAX_CRATE)]


class _DJ(Schema):
    dice: Annotated[list[Annotated[int, Field(ge=0, le=6)]], Field(min_length=2, max_length=3)] = [3, 3]
    parallel: dict[str, Annotated[int, Field(ge=0, le=5000)]] = {}
    crate: Cards = []
    known: Count = 0
    hand: Cards = []
    shown: Cards = []
    queue: Annotated[list[str], Field(max_length=the.QUEUE_LIMIT)] = []
    bin: Cards = []


class _InPlay(Schema):
    card: str
    owner: Seat = 0
    end: str | None = None
    link: str = ""
    clock: int | None = None
    color: str | None = None


class _Position(Schema):
    version: int = POSITION_VERSION
    game: str = GAME_ID
    invented: Annotated[int, Field(ge=0, le=MAX_SEED)] | None = None
    to_move: Seat = 0
    night_clock: Count = 0
    countdown: Annotated[int, Field(ge=0, le=100)] = 0
    wobbling: bool = False
    spoiled: Count = 0
    borrowing: bool = False
    cue: bool = False
    djs: Annotated[list[_DJ], Field(max_length=2)] = []
    in_play: Annotated[list[_InPlay], Field(max_length=the.MAX_IN_PLAY)] = []
    phase: str = "main"
    paid_with_dice: bool = False
    unsorted: Annotated[int, Field(ge=0, le=the.SORT_DEPTH)] = 0
    swapping: str | None = None
    cue_card: str | None = None
    ending: str | None = None
    rewards: Annotated[list[Annotated[int, Field(ge=-1, le=1)]], Field(min_length=2, max_length=2)] = [0, 0]
    random: Annotated[str, Field(pattern=r"^[0-7][0-9a-f]{15}$")] | None = None


def read_position(data: Any, cards: Sequence[Card], rules: Rules, seed: int) -> Records:
    if isinstance(data, Mapping):
        data = dict(data)
        check_format(data, "position", POSITION_VERSION)
        if data.get("game", GAME_ID) != GAME_ID:
            raise SpinError(f"position: it is for {data['game']!r:.60}, not {GAME_ID}")
    position = parse(_Position, data, "position")
    if position.invented is not None and invent(position.invented).cards != tuple(cards):
        raise SpinError(f"position: it is for other cards; give cards=spin_env.invent({position.invented})")
    try:
        return _Reader(cards, rules).read(position, seed)
    except SpinError as error:
        raise SpinError(f"position: {error}") from None


class _Reader:
    def __init__(self, cards: Sequence[Card], rules: Rules) -> None:
        self.cards = cards
        self.rules = rules
        self.numbers = {card.id: number for number, card in enumerate(cards)}

    def number(self, name: str, where: str) -> int:
        if name not in self.numbers:
            raise SpinError(f"{where}: {unknown('card', name, self.numbers)}")
        return self.numbers[name]

    def read(self, position: _Position, seed: int) -> Records:
        states = np.zeros(1, dtype_of(State))
        s: State = states[0]
        for name in ("to_move", "night_clock", "countdown", "wobbling", "spoiled", "borrowing"):
            setattr(s, name, getattr(position, name))
        s.stream.word = int(position.random, 16) if position.random else int(derive_many(seed, 0)[0])
        s.phase = the.PHASES.index(one_of("phase", position.phase, the.PHASES))
        if position.ending is not None:
            s.ending = the.ENDINGS.index(one_of("ending", position.ending, the.ENDINGS)) + 1
        need(
            s.ending != RUNNING or not any(position.rewards), "rewards are paid only once there is an ending"
        )
        s.rewards[:] = position.rewards

        s.played = len(position.in_play)
        for index, entry in enumerate(position.in_play):
            choosing = s.phase == the.CHOOSE_COLOR and index == s.played - 1
            self.read_entry(entry, s.in_play[index], f"in_play[{index}]", choosing)
        remix(s, self.rules)
        for seat, dj in enumerate([*position.djs, _DJ(), _DJ()][:2]):
            where = f"djs[{seat}]"
            total = sum(entry.owner == seat for entry in position.in_play)
            total += len(dj.crate) + len(dj.hand) + len(dj.queue) + len(dj.bin)
            need(total <= MAX_CRATE, f"{where} owns {total} cards, and the most is {MAX_CRATE}")
            need(len(dj.dice) <= s.mix.sides[seat].dice_owned, f"{where}: no card in play gives a third die")
            waiting = seat != s.to_move
            need(
                not (waiting and any(dj.parallel.values())), f"{where} is waiting, so has no parallel seconds"
            )
            self.read_dj(dj, s.djs[seat], where)
        self.read_cue(position, s)
        self.read_choice(position, s)
        return states

    def read_dj(self, given: _DJ, dj: DJ, where: str) -> None:
        dj.dice[: len(given.dice)] = given.dice
        kinds = (*COLORS, "any")
        for kind, seconds in given.parallel.items():
            dj.parallel[kinds.index(one_of(f"{where}.parallel key", kind, kinds))] = seconds
        for zone in ("crate", "hand", "shown", "queue", "bin"):
            cards = [self.number(name, f"{where}.{zone}") for name in getattr(given, zone)]
            if zone in ("shown", "queue"):
                for card in cards:
                    need(self.cards[card].is_song, f"{where}.{zone}: {self.cards[card].id} is not a song")
            ordered = cards if zone == "bin" else cards[::-1] if zone == "crate" else sorted(cards)
            fill_pile(getattr(dj, zone), ordered)
        need(Counter(given.shown) <= Counter(given.hand), f"{where}.shown has a card that is not in the hand")
        need(given.known <= len(given.crate), f"{where}.known is more than the crate holds")
        dj.known = given.known

    def read_entry(self, given: _InPlay, entry: InPlay, where: str, choosing: bool) -> None:
        entry.card, entry.owner = self.number(given.card, where), given.owner
        card = self.cards[entry.card]
        need(card.is_song or not (given.end or given.link), f"{where}: {card.id} is no song, so has no end")
        entry.end = the.ENDS.index(
            one_of(f"{where}.end", "tail" if given.end is None else given.end, the.ENDS)
        )
        entry.link = the.LINKS.index(one_of(f"{where}.link", given.link, the.LINKS))
        if given.clock is not None:
            need(card.life, f"{where}: {card.id} has no inner clock")
            need(1 <= given.clock <= card.life, f"{where}: the clock of {card.id} runs from 1 to {card.life}")
        entry.clock = given.clock or card.life
        if given.color is None:
            need(choosing or not card.lose_chosen, f"{where}: {card.id} needs the color chosen for it")
        else:
            need(card.lose_chosen and not choosing, f"{where}: {card.id} has no chosen color")
            entry.chosen = 1 << COLORS.index(one_of(f"{where}.color", given.color, COLORS))

    def read_cue(self, position: _Position, s: State) -> None:
        s.cue = NONE
        if position.cue:
            sources = [card.id for card in self.cards if card.ability == "cue"]
            need(sources, "cue: no card of this game gives one")
            s.cue = self.numbers[one_of("cue_card", position.cue_card or sources[0], sources)]

    def read_choice(self, position: _Position, s: State) -> None:
        """Check that the pending choice could have come about, and can be finished."""
        dj, phase = s.djs[s.to_move], f"in phase {position.phase!r}"
        s.paid_with_dice, s.unsorted = position.paid_with_dice, position.unsorted
        s.swapping = NONE if position.swapping is None else self.number(position.swapping, "swapping")
        need(s.phase > the.MAIN or not s.paid_with_dice, f"{phase} nothing has been paid yet")
        need(s.phase == the.SORT or not s.unsorted, f"{phase} no card is unsorted")
        need(s.phase == the.SWAP_IN or s.swapping == NONE, f"{phase} no song is being swapped")
        if s.phase == the.SETUP:
            for seat in range(s.to_move, 2):
                need(s.djs[seat].queue.count < the.SETUP_PICKS, f"{phase} djs[{seat}] has too long a queue")
        elif s.phase == the.SORT:
            seen = min(dj.crate.count, the.SORT_DEPTH)
            need(2 <= s.unsorted <= seen <= dj.known, f"{phase} 2 to 6 known top cards must be unsorted")
        elif s.phase == the.DIG:
            need(holds_song(dj.crate, self.rules), f"{phase} the crate must hold a song")
        elif s.phase in (the.SWAP_OUT, the.SWAP_IN):
            need(holds_song(dj.hand, self.rules), f"{phase} the hand must hold a song")
            picked = s.phase == the.SWAP_OUT or s.swapping in pile_cards(dj.queue)
            need(picked, f"{phase} swapping must name a queued song")
        elif s.phase == the.CHOOSE_COLOR:
            asked = position.in_play and self.cards[s.in_play[s.played - 1].card].lose_chosen
            need(asked, f"{phase} the newest card in play must ask for a color")
