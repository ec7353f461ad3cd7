"""What the cards in play add up to: the spectrum, colors, and where songs attach."""

from spin_env.core.kernel import unsigned_kernel as kernel
from spin_env.games.duel.engine.rulebook import LOOP, NO_ABILITY, CardRow, Rules
from spin_env.games.duel.engine.state import (
    BAND_LIMIT,
    COLOR_COUNT,
    EMPTY_PLAYLIST,
    FULL_VOLUME,
    HEAD,
    LOOP_COLOR,
    NO_LINK,
    NONE,
    OPPONENTS_END,
    OWN_END,
    TAIL,
    InPlay,
    Mix,
    Side,
    State,
)


@kernel
def remix(s: State, rules: Rules) -> None:
    """Work out `s.mix` and each card's colors afresh, from the cards in play."""
    mix = s.mix
    _silence(mix)
    for index in range(s.played):
        entry = s.in_play[index]
        card, side = rules.cards[entry.card], mix.sides[entry.owner]
        for band in range(4):
            mix.bands[band] += card.bands >> band & 1
        mix.volume += card.volume
        mix.capped |= card.caps_volume
        mix.ticking |= entry.clock > 0
        side.discounted |= card.discount > 0
        side.scoring |= card.scores
        side.has_ability |= card.ability != NO_ABILITY
        if card.extra_die:
            side.dice_owned = 3
        if card.is_song:
            if side.songs == 0:
                side.ends[HEAD] = side.ends[TAIL] = index
            side.ends[entry.end] = index
            side.songs += 1
        elif card.kind == LOOP:
            mix.loop_colors |= card.colors
        if card.gain_reach.kinds or card.lose_reach.kinds:
            _add_modifiers(mix, entry, card)

    mix.level = min(mix.volume, FULL_VOLUME) if mix.capped else mix.volume
    mix.satb = min(mix.bands[0], mix.bands[1], mix.bands[2], mix.bands[3])
    mix.imbalanced = max(mix.bands[0], mix.bands[1], mix.bands[2], mix.bands[3]) > BAND_LIMIT
    mix.distorted = mix.level > FULL_VOLUME
    for index in range(s.played):
        entry = s.in_play[index]
        card = rules.cards[entry.card]
        entry.colors = song_colors(mix.sides[entry.owner], card) if card.is_song else card.colors
        mix.colors |= entry.colors
    for seat in range(2):
        if mix.sides[seat].dice_owned < 3:
            s.djs[seat].dice[2] = 0


@kernel
def _silence(mix: Mix) -> None:
    for band in range(4):
        mix.bands[band] = 0
    mix.volume = mix.loop_colors = mix.colors = 0
    mix.capped = mix.ticking = False
    for seat in range(2):
        side = mix.sides[seat]
        side.dice_owned = 2
        side.songs = 0
        side.ends[HEAD] = side.ends[TAIL] = NONE
        side.tinted = side.discounted = side.scoring = side.has_ability = False
        for kind in range(2):
            side.gains[kind] = side.losses[kind] = 0
            for color in range(COLOR_COUNT):
                side.tints[kind][color] = 0


@kernel
def _add_modifiers(mix: Mix, entry: InPlay, card: CardRow) -> None:
    for seat in range(2):
        side, own = mix.sides[seat], seat == entry.owner
        for kind in range(2):
            if card.lose_reach.kinds >> kind & 1 and (own or card.lose_reach.everyones):
                side.losses[kind] |= card.lose | entry.chosen
            if card.gain_reach.kinds >> kind & 1 and (own or card.gain_reach.everyones):
                if card.gain_if == 0:
                    side.gains[kind] |= card.gain
                for color in range(COLOR_COUNT):
                    if card.gain_if >> color & 1:
                        side.tints[kind][color] |= card.gain
                        side.tinted = True


@kernel
def song_colors(side: Side, song: CardRow) -> int:
    """Printed colors, then every gain, then gains that depend on a color, then every loss."""
    gained = song.colors | side.gains[song.kind]
    colors = gained
    if side.tinted:
        for color in range(COLOR_COUNT):
            if gained >> color & 1:
                colors |= side.tints[song.kind][color]
    return colors & ~side.losses[song.kind]


@kernel
def colors_when_played(s: State, rules: Rules, song: CardRow) -> int:
    """The colors of a song that the mover plays now: a waiting cue adds its own after the losses."""
    colors = song_colors(s.mix.sides[s.to_move], song)
    return colors if s.cue == NONE else colors | rules.cards[s.cue].cue_colors


@kernel
def attachment(s: State, rules: Rules, colors: int, end: int) -> int:
    """What a song of these colors attaches to at that end of the mover's playlist, or NO_LINK."""
    if s.mix.sides[s.to_move].songs == 0:
        return EMPTY_PLAYLIST
    for link in (OWN_END, OPPONENTS_END):
        seat = s.to_move if link == OWN_END else 1 - s.to_move
        neighbour = s.mix.sides[seat].ends[end]
        if neighbour != NONE:
            theirs = s.in_play[neighbour].colors
            if colors == theirs or (colors & theirs and not rules.identical_match):
                return link
    return LOOP_COLOR if colors & s.mix.loop_colors else NO_LINK


@kernel
def is_barred(s: State, card: CardRow) -> bool:
    return card.excludes & s.mix.colors != 0


@kernel
def is_spoiled(mix: Mix) -> bool:
    return mix.imbalanced or mix.distorted


@kernel
def culprit(s: State, rules: Rules) -> int:
    """The owner of the newest card that feeds the fault, or NONE while the mix is clean."""
    if not is_spoiled(s.mix):
        return NONE
    overloaded = 0
    for band in range(4):
        if s.mix.bands[band] > BAND_LIMIT:
            overloaded |= 1 << band
    for index in range(s.played - 1, -1, -1):
        card = rules.cards[s.in_play[index].card]
        if card.bands & overloaded or (s.mix.distorted and card.volume > 0):
            return s.in_play[index].owner
    return NONE


@kernel
def grant_of(s: State, card: CardRow, owner: int) -> int:
    return card.grant * (s.mix.sides[owner].dice_owned if card.grant_per_die else 1)
