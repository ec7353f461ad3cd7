"""Whether the reason for a refusal is true of a position, and bars that action. The engine is not asked."""

import re
from types import SimpleNamespace

from spin_env.games.duel.cards.vocabulary import built_in_cards, card_id

CARDS = {card.id: card for card in built_in_cards()}
DJS = ["Blade", "Mirror", "Jewel"]


def is_true(game, position, action, reason):
    claims = {"duel": duel_claims, "til_dawn": til_dawn_claims}[game](position, action.split())
    found = ((re.fullmatch(pattern, reason), claim) for pattern, claim in claims.items())
    return any(match and claim(*match.groups()) for match, claim in found)


def duel_claims(position, words):
    me, other = (SimpleNamespace(**position["djs"][(position["to_move"] + i) % 2]) for i in range(2))
    verb, phase = words[0], position["phase"]
    card = CARDS.get(words[1]) if words[1:] else None
    playing_song = verb == "play" and card.is_song
    parallel = words[-1] == "parallel" or (verb == "activate" and card.ability_parallel > 0)
    mine = [entry for entry in position["in_play"] if entry["owner"] == position["to_move"]]
    low = sum(die for die in other.dice if die <= 2)

    def playlist(entries):
        songs = [(n, entry) for n, entry in enumerate(entries) if CARDS[entry["card"]].is_song]
        songs.sort(key=lambda song: -1 - song[0] if song[1]["end"] == "head" else song[0])
        return [CARDS[entry["card"]] for _, entry in songs]

    def songs(ids):
        return [name for name in ids if CARDS[name].is_song]

    def named(title):
        return card is not None and card.id == card_id(title)

    def choices():
        return {
            "setup": [name for name in me.crate if CARDS[name].kind == "sample"],
            "sort": me.crate[:6][-position["unsorted"] :],
            "dig": songs(me.crate),
            "swap-out": me.queue,
            "swap-in": songs(me.hand),
            "replay": [name for name in me.bin if CARDS[name].kind == "effect" and not barred(CARDS[name])],
            "remove-loop": [e["card"] for e in position["in_play"] if CARDS[e["card"]].kind == "loop"],
        }[phase]

    def barred(effect):
        return set(effect.excludes) & set(colors_in_play(position))

    def price():
        if verb == "play":
            cost = card.parallel if parallel else card.dice
            return cost and (
                max(1, cost - discount(position, card)) if playing_song and not parallel else cost
            )
        if verb == "activate":
            return card.ability_dice + card.ability_parallel
        if verb == "fade":
            return 2 * playlist(mine)[-(words[1] == "tail")].dice if playlist(mine) else 0
        return int(words[1]) + 1 if verb == "draw" else {"shuffle": 3, "sort": 4, "dig": 4}.get(verb, 2)

    def funds():
        tied = song_colors(position, card, position["to_move"], cued=True) if playing_song else ()
        return sum(me.parallel.get(key, 0) for key in ("any", *tied)) if parallel else sum(me.dice) + low

    def attaches(end):
        colors = song_colors(position, card, position["to_move"], cued=True)
        loops = [CARDS[e["card"]].colors for e in position["in_play"] if CARDS[e["card"]].kind == "loop"]
        ends = [
            song_colors(position, line[-(end == "tail")], seat)
            for seat in range(2)
            if (line := playlist([entry for entry in position["in_play"] if entry["owner"] == seat]))
        ]
        matched = any(colors & there or not colors | there for there in ends)
        return not playlist(mine) or matched or any(colors & set(loop) for loop in loops)

    answers = {"setup": ("pick", "done"), "color": ("color",)}.get(phase, ("pick",))
    way = "parallel" if parallel else "dice"
    return {
        "no choice is pending": lambda: phase == "main" and verb in ("pick", "color", "done"),
        "a choice is pending: .*": lambda: phase != "main" and verb not in answers,
        "(.*) is not among the choices: .*": lambda title: (
            phase not in ("main", "color") and verb == "pick" and named(title) and card.id not in choices()
        ),
        "you have no third die": lambda: words[:2] == ["tempo", "3"] and len(me.dice) == 2,
        "you are already borrowing this turn": lambda: verb == "borrow" and position["borrowing"],
        "the opponent has no die at 1 or 2": lambda: verb == "borrow" and not low,
        "your dice and the low dice hold under 2 seconds": lambda: verb == "borrow" and funds() < 2,
        "the crate is empty": lambda: verb in ("draw", "shuffle", "sort", "fly") and not me.crate,
        r"the crate holds only (\d)": lambda n: verb == "draw" and len(me.crate) == int(n) < int(words[1]),
        "the crate holds no song": lambda: verb == "dig" and not songs(me.crate),
        "it needs a song in the queue and one in hand": lambda: (
            verb == "swap" and not (me.queue and songs(me.hand))
        ),
        "your playlist has no songs": lambda: verb == "fade" and not playlist(mine),
        "(.*) is not in your hand": lambda title: (
            verb in ("enqueue", "play") and not playing_song and named(title) and card.id not in me.hand
        ),
        "(.*) is not in your queue": lambda title: (
            (verb == "dequeue" or playing_song) and named(title) and card.id not in me.queue
        ),
        "the queue already holds 4 songs": lambda: verb == "enqueue" and len(me.queue) == 4,
        "(.*) is barred while a (.*) card is in play": lambda title, colors: (
            verb == "play" and named(title) and set(colors.split(" or ")) == barred(card)
        ),
        r"(.*) \(.*\) matches neither playlist's (\w+), nor a loop": lambda title, end: (
            playing_song and named(title) and end == words[2] and not attaches(end)
        ),
        "you have no (.*) in play": lambda title: (
            verb == "activate" and named(title) and card.id not in [entry["card"] for entry in mine]
        ),
        r"it needs a (\w+) song in your playlist": lambda color: (
            verb == "activate"
            and color in card.ability_needs
            and not any(color in song_colors(position, song, position["to_move"]) for song in playlist(mine))
        ),
        "the crate holds too few cards": lambda: (
            card.ability == "draw" and len(me.crate) < card.ability_cards
        ),
        "a cue is already waiting": lambda: card.ability == "cue" and position["cue"],
        "the bin holds no effect that could enter play": lambda: (
            card.ability == "replay" and all(CARDS[c].kind != "effect" or barred(CARDS[c]) for c in me.bin)
        ),
        "no loop is in play": lambda: (
            card.ability == "remove-loop"
            and all(CARDS[e["card"]].kind != "loop" for e in position["in_play"])
        ),
        f"that card cannot be paid for with {way} seconds": lambda: price() == 0,
        rf"it costs (\d+) {way} seconds, and you can pay (\d+)": lambda cost, held: (
            price() == int(cost) > int(held) == funds()
        ),
    }


def song_colors(position, song, owner, cued=False):
    def reaching(change):
        for entry in position["in_play"]:
            card = CARDS[entry["card"]]
            whose, kinds = getattr(card, f"{change}_whose"), getattr(card, f"{change}_songs")
            if (whose == "all" or entry["owner"] == owner) and kinds in ("songs", f"{song.kind}s"):
                yield card, entry

    colors = set(song.colors).union(*(card.gain for card, _ in reaching("gain") if not card.gain_if))
    colors = colors.union(*(card.gain for card, _ in reaching("gain") if colors & set(card.gain_if)))
    colors = colors.difference(*((*card.lose, entry.get("color")) for card, entry in reaching("lose")))
    return colors | set(CARDS[position["cue_card"]].cue_colors if cued and position["cue"] else ())


def colors_in_play(position):
    for entry in position["in_play"]:
        card = CARDS[entry["card"]]
        yield from song_colors(position, card, entry["owner"]) if card.is_song else card.colors


def discount(position, song):
    colors = song_colors(position, song, position["to_move"], cued=True)
    mine = [CARDS[entry["card"]] for entry in position["in_play"] if entry["owner"] == position["to_move"]]
    cue = CARDS[position["cue_card"]].cue_discount if position["cue"] else 0
    return cue + sum(c.discount for c in mine if not c.discount_colors or colors & set(c.discount_colors))


# For each phase: how its choice is described, and the actions that belong to it.
CHOICES = {
    "theme": ("picks a secret theme", "theme .*"),
    "act": ("says how they act$", "act .*"),
    "bet": ("bets", "bet .*"),
    "match": ("answers the bet", "bet .*"),
    "bonus": ("takes a trump or a chip", "trump|chip"),
    "favor": ("settles the tie", "favor .*"),
    "again": ("asks again", "again|satisfied"),
    "meet": ("at the meeting", "act .*"),
    "divide": ("divides 3 chips", "divide .*"),
    "spin": ("spins a new record", "(spin|cut|switch) .*|redraw"),
    "prepare": ("prepares the mixer", "(move|buy|cut|switch) .*|redraw|ready"),
    "answer": ("may switch", "switch .*|done"),
    "trump": ("makes a mixer card the trump", "trump .*"),
    "save": ("may save slot", "save|done"),
}


def til_dawn_claims(position, words):
    mover, phase, verb = position["to_move"], position["phase"], words[0]
    dj = SimpleNamespace(**position["djs"][mover])
    number = int(words[1]) if words[1:] and words[1].isdigit() else None
    purse, bettor = (position["world_chips"], "the World") if phase == "match" else (dj.chips, DJS[mover])
    owners = {"cut": "Blade", "switch": "Mirror", "save": "Mirror", "redraw": "Jewel"}
    described, belongs = CHOICES[phase]
    return {
        f"now {DJS[mover]}(.*)": lambda task: (
            re.search(described, task) and not re.fullmatch(belongs, " ".join(words))
        ),
        rf"only (\w+) may {verb}": lambda name: owners.get(verb) == name != DJS[mover],
        rf"{bettor} holds only (\d)": lambda held: verb == "bet" and number > int(held) == purse,
        f"{bettor} has no chips, and must bet 0": lambda: verb == "bet" and number > 0 == purse,
        "a player who has chips bets at least 1": lambda: verb == "bet" and number == 0 < purse,
        r"the World must match .*: at least (\d)": lambda least: (
            phase == "match"
            and verb == "bet"
            and number < int(least) == min(purse, position["flip"]["dj_bet"])
        ),
        "a challenge brings only one new record": lambda: verb == "spin" and phase == "prepare",
        "the library is empty": lambda: verb in ("spin", "redraw") and not dj.library,
        f"slot {number} is empty": lambda: verb == "move" and not dj.slots[number - 1],
        "the last record must stay": lambda: verb == "move" and not dj.library and not dj.slots[5 - number],
        "a card costs a chip, and none is left": lambda: verb == "buy" and not dj.chips,
        f"slot {number} holds no card of {('spades', 'diamonds', 'hearts')[mover]}": lambda: (
            verb == "trump" and not (dj.slots[number - 1] or "").endswith("sdh"[mover])
        ),
        "Blade may not cut twice in a row": lambda: verb == "cut" and dj.just_cut,
        r"a cut moves fewer .*, which is (\d)": lambda n: (
            verb == "cut" and number >= int(n) == len(dj.library)
        ),
        "that side has already been switched .*": lambda: verb == "switch" and dj.switched[number == 5],
        r"slots (\d) and (\d) must both be filled": lambda *slots: (
            verb == "switch" and str(number) in slots and not all(dj.slots[int(slot) - 1] for slot in slots)
        ),
        "no card in slot 2 or 4 is about to be lost": lambda: verb == "save" and phase != "save",
        "Jewel has already redrawn in this event": lambda: verb == "redraw" and dj.redrawn,
    }
