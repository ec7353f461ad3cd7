"""A card's fields as the sentences that a player reads."""

from collections.abc import Iterator

from spin_env.files.phrases import counted, listed
from spin_env.games.duel.cards.vocabulary import BANDS, Card, Names

# For each tally over cards: what is counted, and where.
_COUNTED = {
    "playlist-song": ("song", "in your playlist"),
    "playlist-card": ("card", "in your playlist"),
    "mix-song": ("song", "in both playlists"),
    "queue-song": ("song", "in your queue"),
    "bin-song": ("song", "in your bin"),
}


def rules_text(card: Card) -> str:
    """What the card does and scores while in play. Empty if nothing."""
    return " ".join(sentence[0].upper() + sentence[1:] + "." for sentence in _sentences(card))


def stats_text(card: Card) -> str:
    """The rest of the card on one line: kind, sound, colors, costs and life."""
    parts = [f"{card.zone} effect" if card.kind == "effect" else card.kind]
    if card.bands:
        parts.append(listed(card.bands))
    if card.volume or card.is_song:
        parts.append(f"volume {card.volume}")
    if card.colors or card.is_song:
        parts.append(listed(card.colors) or "no color")
    if card.excludes:
        parts.append(f"barred by {listed(card.excludes, 'or')}")
    parts.append(f"costs {_price(card.dice, card.parallel)}")
    if card.life:
        parts.append(f"life {card.life}")
    return ", ".join(parts)


def _sentences(card: Card) -> Iterator[str]:
    if card.grant:
        yield _grant(card)
    if card.discount:
        songs = _words("your", listed(card.discount_colors, "or"), "songs")
        yield f"{songs} cost {card.discount} less with dice"
    yield from _color_changes(card)
    if card.extra_die:
        yield "you own a third die, which starts empty"
    if card.caps_volume:
        yield "a volume above 10 counts as 10"
    if card.vp:
        yield _points(f"{card.vp} VP", card.vp_per, card.vp_color, card.vp_if_satb, card.vp_if_colors)
    if card.coins:
        coins = counted(card.coins, "coin")
        yield _points(coins, card.coins_per, card.coins_color, card.coins_if_satb, card.coins_if_colors)
    if card.ability:
        yield _ability(card)


def _grant(card: Card) -> str:
    return _words(
        f"grants {counted(card.grant, 'parallel second')} a turn",
        "per die you own" if card.grant_per_die else "",
        f"for playing {card.grant_color} songs" if card.grant_color else "",
    )


def _color_changes(card: Card) -> Iterator[str]:
    gainers = _songs(card.gain_whose, card.gain_if, card.gain_songs)
    losers = _songs(card.lose_whose, (), card.lose_songs)
    gained = listed(card.gain)
    lost = listed([*card.lose, "a color chosen on entering play"] if card.lose_chosen else card.lose)
    if gained and lost and gainers == losers:
        yield f"{gainers} gain {gained} and lose {lost}"
        return
    if gained:
        yield f"{gainers} gain {gained}"
    if lost:
        yield f"{losers} lose {lost}"


def _songs(whose: str, colors: Names, kind: str) -> str:
    return _words("your" if whose == "own" else "all", listed(colors, "or"), kind)


def _points(amount: str, tallies: Names, color: str, satb: int, colors: Names) -> str:
    counts = [
        f"per {tally} in the spectrum"
        if tally in BANDS
        else _words("per", color, _COUNTED[tally][0], _COUNTED[tally][1])
        for tally in tallies
    ]
    conditions = [f"SATB is {satb} or more"] if satb else []
    if colors:
        conditions.append(f"it is {listed(colors)}")
    return _words(amount, listed(counts), f"while {' and '.join(conditions)}" if conditions else "")


def _ability(card: Card) -> str:
    needs = listed([f"a {color} song" for color in card.ability_needs])
    price = _price(card.ability_dice, card.ability_parallel)
    cost = f"activate for {price}" + (f", with {needs} in your playlist" if needs else "")
    if card.ability == "draw":
        return f"{cost}: draw {counted(card.ability_cards, 'card')}"
    if card.ability == "replay":
        return f"{cost}: an effect in your bin enters play afresh"
    if card.ability == "remove-loop":
        return f"{cost}: send any loop in play to its owner's bin"
    boons = [f"is also {listed(card.cue_colors)}"] if card.cue_colors else []
    if card.cue_discount:
        boons.append(f"costs {card.cue_discount} less with dice")
    return f"{cost}: the next song you play this turn {' and '.join(boons)}"


def _price(dice: int, parallel: int) -> str:
    ways = [f"{seconds}s {way}" for seconds, way in ((dice, "from dice"), (parallel, "parallel")) if seconds]
    return " or ".join(ways)


def _words(*words: str) -> str:
    return " ".join(word for word in words if word)
