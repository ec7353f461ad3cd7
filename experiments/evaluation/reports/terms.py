"""What the words of the reports mean: their headings of columns, endings and settings."""

from spin_env.games.duel.engine.state import CLOSING_TURNS, FULL_VOLUME

_TERMS = {
    "Score": "The share of games won, with a draw as half, so 0.5 is even.",
    "95% interval": "The range that chance leaves open. It holds the true value 19 times in 20.",
    "Draws": "Games that were neither won nor lost.",
    "Moves": "The mean length of a game, in moves by all seats. A turn may have several.",
    "Elo": "A rating of strength. A lead of 200 gives a score of about 0.76.",
    "Lead over next": "In Elo, over the agent in the row below, with its 95% interval.",
    "Implied Elo": "The entrant's rating, if only its games against that rung counted.",
    "Crate": "A DJ's deck of cards.",
    "First seat": "The score of the DJ who moves first.",
    "Copies": "How many of the card the crate holds.",
    "Other seats": "The agent that played every other seat.",
    "Mean reward": "What a game paid the agent, on average. The setting named reward says for what.",
    "Most hope": "The share of games in which the agent earned the most hope. A tie is shared out.",
    "Headline share": "The share of games in which the palace rose and the agent had the most hope.",
    "Palace rate": "The share of games in which the palace rose.",
    # Endings.
    "Closed": (
        f"Games in which the DJs finished the night themselves: all four bands were heard at volume "
        f"{FULL_VOLUME} for a countdown of {CLOSING_TURNS} turns. Victory points and coins both count."
    ),
    "Curfew": (
        "Games in which the night was cut short, because time or the crowd's patience ran out. "
        "A DJ who had spoiled the mix loses. Otherwise only victory points count."
    ),
    "Palace": "The DJs' hope together reached the threshold, so the palace rose.",
    "Dark message": "The DJs' hope together fell short of the threshold, so the palace did not rise.",
    "Forfeit": "An agent failed to make a legal move in time, and lost.",
}
_SETTINGS = {
    "crates": "The decks of the DJs, by seat.",
    "cards": "Cards that were added, changed or removed.",
    "your cards": "Cards that were added, changed or removed.",
    "start_die": "The seconds that each of a DJ's dice holds at first. Moves are paid for in seconds.",
    "match": "Whether a song attaches to one with a shared color, or only to one with identical colors.",
    "curfew": "Once the DJs have spent this many seconds, the night may be cut short. At twice this it is.",
    "patience": "The turns in a row that the crowd bears a mix too loud or unbalanced; 0 is no limit.",
    "threshold": "The hope that the three DJs must earn together for the palace to rise.",
    "reward": "What agents are paid for: headlining the palace, or the hope that they earn.",
    "card hash": "A fingerprint of every card's rules. Reports with the same one used the same cards.",
}


def meaning(term: str, setting: bool = False) -> str:
    """Empty for a word that needs no explaining."""
    return _SETTINGS.get(term, "") if setting else _TERMS.get(term[:1].upper() + term[1:], "")
