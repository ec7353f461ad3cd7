"""A short first game, with both DJs' moves laid down. It is a real game: only its crates are small."""

from typing import NamedTuple

from spin_env.games.duel.engine.state import BAND_LIMIT, CLOSING_TURNS, FULL_VOLUME
from spin_env.games.duel.game import Duel

CHAPTERS = ("Play a song", "Score", "Keep the mix clean", "Close the night")
FAREWELL = (
    "You played songs, scored, mended the mix and closed the night. In a real game the crates are full, "
    "and your opponent will break a countdown that it would lose. Ask for a hint whenever you like."
)


class Step(NamedTuple):
    """One move of the newcomer, who has the first seat, and the moves that answer it."""

    chapter: int
    action: str
    text: str
    answers: tuple[str, ...] = ()


STEPS = (
    Step(
        0,
        "pick trance-kick",
        "Two DJs play into one mixer, and whoever has more points when the night ends wins. "
        "First you line up samples, the beats of your set. Choose Trance Kick.",
    ),
    Step(
        0,
        "pick digitom",
        "It waits in your queue. Add DigiTom: it is cyan too, so the two will fit together.",
    ),
    Step(
        0,
        "done",
        "Your crate has no more samples. Choose Done, and your opponent fills their queue.",
        ("pick 808-cowbell", "pick e-ride", "done"),
    ),
    Step(
        0,
        "play trance-kick tail",
        "Every move costs seconds, and your dice hold them. Paying from dice ends your turn. "
        "Click Trance Kick in your queue, play it, and watch the mixer.",
        ("play 808-cowbell tail",),
    ),
    Step(
        0,
        "play digitom head parallel",
        "Trance Kick now grants you green parallel seconds every turn. Paying with those does not end it. "
        "Play DigiTom with them. It attaches because it shares cyan with Trance Kick.",
    ),
    Step(
        1,
        "draw 2",
        "It is still your turn. These samples score nothing, so you need other cards. Click your crate "
        "and draw 2.",
        ("play e-ride tail parallel", "draw 1"),
    ),
    Step(
        1,
        "enqueue hypnotic-stab parallel",
        "Hypnotic Stab is worth a victory point (VP). A song must be queued before it is played. "
        "Click it in your hand, and queue it with parallel seconds.",
    ),
    Step(
        1,
        "play hypnotic-stab tail parallel",
        f"Check the mixer before you play: no band may pass {BAND_LIMIT}, nor the volume {FULL_VOLUME}. "
        "Hypnotic Stab just fits. Play it at the tail.",
    ),
    Step(
        1,
        "tempo 1 6",
        "You lead! Click a score at any time to see its parts. Your dice are empty, though. "
        "Click the first one and set it to 6, which ends your turn.",
        ("play supportive-loop parallel", "tempo 1 6"),
    ),
    Step(
        2,
        "fade head",
        f"Your opponent's loop took the volume past {FULL_VOLUME}. That distorts the mix, and costs you your "
        "VP. They are the culprit, and must mend it or lose in time, but you can do it now. "
        "Click DigiTom in your playlist, and fade it out.",
        ("tempo 2 6",),
    ),
    Step(
        3,
        "play formant-filter parallel",
        f"The mix is clean, with every band heard at volume {FULL_VOLUME}, so the countdown is running. At "
        f"{CLOSING_TURNS} the night closes, and only then do coins count. Play Formant Filter for a VP and "
        "coins.",
    ),
    Step(
        3,
        "tempo 1 6",
        "You are ahead, so leave the mix as it is and end your turn. Set your first die to 6 to close the "
        "night.",
    ),
)
# Every move of the game in order, each with the step that it belongs to.
SCRIPT = tuple((action, step) for step in STEPS for action in (step.action, *step.answers))


def lesson_game() -> Duel:
    """So small that the shuffle makes no difference."""
    return Duel(
        crates=[
            ["trance-kick", "digitom", "hypnotic-stab", "formant-filter"],
            ["808-cowbell", "e-ride", "supportive-loop"],
        ]
    )
