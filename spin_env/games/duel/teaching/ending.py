"""Why a night ended, and why it was won."""

from spin_env.files.phrases import counted
from spin_env.games.duel.display.board import Board
from spin_env.games.duel.engine.state import CLOSING_TURNS, FULL_VOLUME
from spin_env.games.duel.teaching.score_parts import toll


def explain_ending(table: Board) -> list[str]:
    """What ended the night, and then what decided it. A forfeit needs neither."""
    return [_cause(table), _verdict(table)] if table.ending in ("closed", "curfew") else []


def _cause(table: Board) -> str:
    if table.ending == "closed":
        return (
            f"The night closed: all four bands were heard at volume {FULL_VOLUME}, until the countdown of "
            f"{CLOSING_TURNS} turns was complete."
        )
    if 0 < table.patience <= table.spoiled:
        return (
            f"The crowd's patience ran out: the mix was spoiled for {counted(table.spoiled, 'turn')} in a "
            "row."
        )
    clock = f"The curfew ended the night: the night clock, at {table.night_clock}s,"
    if table.night_clock >= 2 * table.curfew:
        return f"{clock} had reached twice the curfew of {table.curfew}s, when the lights always come on."
    return f"{clock} had reached the curfew of {table.curfew}s, and the die rolled after that turn showed 1."


def _verdict(table: Board) -> str:
    if table.culprit is not None:
        return (
            f"{toll(table)} The newest card that feeds the fault was played by player_{table.culprit}, "
            "the culprit, who loses whatever the score."
        )
    if table.ending == "closed":
        return "When the night closes, VP and coins both count."
    counts = "At curfew only VP count, and coins do not."
    totals = [booth.vp + booth.coins for booth in table.djs]
    leader = totals.index(max(totals))
    if totals[0] == totals[1]:
        otherwise = "it would have been a draw" if any(table.rewards) else ""
    else:
        otherwise = f"player_{leader} would have won" if table.rewards[leader] < 1 else ""
    score = f"{max(totals)} to {min(totals)}"
    return f"{counts} Had the night closed with these cards, {otherwise}, {score}." if otherwise else counts
