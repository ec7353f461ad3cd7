"""Every term of Spin til Dawn, with the numbers of the game in hand."""

from spin_env.files.phrases import listed
from spin_env.games.til_dawn.engine.cards import SCENE_NAMES, VIRTUES
from spin_env.games.til_dawn.engine.event import CHIPS_PER_HOPE
from spin_env.games.til_dawn.engine.prelude import MAX_BET, MEETING_CHIPS, PART_CHIPS
from spin_env.games.til_dawn.engine.schedule import FLIPS, KING, PAY, ROUNDS
from spin_env.games.til_dawn.engine.state import DJ_NAMES, LIBRARY
from spin_env.games.til_dawn.game import TilDawn
from spin_env.games.til_dawn.teaching.move_text import PURPOSES, virtue_text
from spin_env.games.til_dawn.teaching.spirits import SPIRITS


def goal(game: TilDawn) -> str:
    return (
        f"Three DJs throw illegal raves for a people worn down by war. Earn {game.threshold} hope between "
        "you by dawn, and the Chrysanthemum Palace rises: the DJ with the most hope headlines it, and wins. "
        "Fall short, and all three lose to the Dark Message, the propaganda that keeps people obedient."
    )


def glossary(game: TilDawn) -> dict[str, dict[str, str]]:
    """By topic, each term and its meaning."""
    virtues = [virtue_text(virtue) for virtue in range(len(VIRTUES))]
    return {
        "Winning": {
            "The goal": goal(game),
            "Hope": (
                f"Earned only in events: {PAY[1]} for each mixer card that beats its inertia, {PAY[KING]} in "
                f"the king's event, and 1 for every {CHIPS_PER_HOPE} chips left when an event ends."
            ),
            "Palace": (
                f"It rises at dawn if the three DJs' hope adds up to its threshold, {game.threshold}. So "
                "starving a rival of chips can sink the night for you too."
            ),
            "Par": "The hope by now of a night that earns evenly, and ends just at the threshold.",
            "Headline": "What the DJ with the most hope does, if the palace rises. A tie shares it.",
            "Dark Message": "The propaganda that keeps people obedient. It wins if the palace does not rise.",
            "Chips": (
                "Won in a prelude, and spent in the event that follows it: on cards, or at its end on hope."
            ),
        },
        "The night": {
            "Scenes": (
                f"There are {len(SCENE_NAMES)}, named ace to king, and dawn comes after the last. Preludes "
                "and events take turns. Each DJ plays one solo and two duets."
            ),
            "King's event": "The last scene has all three DJs, the least hope first, and no prelude.",
            "Cards": "One deck of 52, shuffled for each flip and event. Ranks run from 2 up to ace.",
            "Wild": (
                "Marked *. A card of the scene's own rank beats every plain card, and ties with another wild."
            ),
            "Trump": (
                "A card that beats everything, wilds too. In each challenge, one mixer card of the DJ's own "
                "suit becomes a trump. So may a card of that suit in a flip."
            ),
            "Virtue": f"{listed(virtues).capitalize()}. Each DJ has one, and its suit.",
        },
        "The spirits": {
            name: f"Carried by {one.name}, {one.treasure} of {virtue}. {one.character} {one.power}"
            for name, one, virtue in zip(DJ_NAMES, SPIRITS, virtues, strict=True)
        },
        "A prelude": {
            "Prelude": "Before an event, its DJs meet people in trouble, and play for chips.",
            "Part": f"One DJ's share of a prelude: up to {FLIPS} flips, until the World is satisfied.",
            "DJ": f"The player whose part it is. They take {PART_CHIPS} chips, and keep what they end with.",
            "World": (
                f"The next player, who plays the trouble with {PART_CHIPS} chips that are never their own. "
                "After each flip the World asks for another, or is satisfied."
            ),
            "Narrator": "The third player, who settles a tied flip by favoring one side.",
            "Theme": "The virtue that the trouble calls for. The World picks it in secret before each flip.",
            "Act": (
                "The virtue that the DJ answers with. If it meets the theme, their card is wild. If it is "
                "their own and they flip their own suit, they choose a trump or one more chip."
            ),
            "Bet": f"The DJ stakes 1 to {MAX_BET} chips, and the World at least as many, if it has them.",
            "Flip": "The DJ and the World each turn up a card. The higher takes both bets.",
            "Meeting": f"Before a duet its DJs meet, and the Narrator shares out {MEETING_CHIPS} chips.",
        },
        "An event": {
            "Event": f"A rave of {ROUNDS} rounds, in each of which each of its DJs faces a challenge.",
            "Challenge": "Spin a new record, prepare the mixer, and then face the inertia.",
            "Records": "Slots 1 and 5. They face nothing, but can move into the mixer. One must stay.",
            "Mixer": "Slots 2, 3 and 4: the cards that face the inertia. An empty slot earns nothing.",
            "Library": f"A pile of {LIBRARY} cards from which new records come. Only its owner sees them.",
            "Inertia": (
                "The crowd's weariness: a card dealt against each mixer slot. A card that beats it stays, "
                "and earns hope. One that does not, or only ties, is lost to the deck."
            ),
            "Put away": "Out of the deck until the event ends.",
            "Spent": "A power that cannot be used again just yet.",
        },
        "Moves in an event": {
            **{word.capitalize(): text for word, text in PURPOSES.items()},
            "Ready": "Ends the preparing, and deals the inertia.",
            "Save": "Mirror may switch a card out in place of losing it. It earns nothing.",
            "Concede": "Gives up the game, which ends it for all three.",
        },
    }
