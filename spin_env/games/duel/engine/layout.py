"""Where each fact that names no card is in the observation. docs/duel.md explains the parts."""

from spin_env.core.layout import Layout
from spin_env.games.duel.engine.state import MAX_CRATE, PHASES

BAND_STEPS = 5  # one-hot: 0 to 4 or more
VOLUME_STEPS = 14
COUNTDOWN_STEPS = 3
PATIENCE_STEPS = 4

# The parts that every card set shares. Where there are two of a thing, the observer's comes first.
FIXED = Layout()
PHASE = FIXED.add("phase", len(PHASES))
TURN = FIXED.add("turn", 6)  # to move, is player_0, game over, borrowing, paid with dice, cards unsorted
CUE = FIXED.add("cue", 7)
OPTIONS = FIXED.add("options", 3)
NIGHT = FIXED.add("night_clock", 3)
SPECTRUM = FIXED.add("spectrum", 5)
BANDS = FIXED.add("bands", 4 * BAND_STEPS)
VOLUME = FIXED.add("volume", VOLUME_STEPS)
MIX = FIXED.add("mix", 4)
COUNTDOWN = FIXED.add("countdown", COUNTDOWN_STEPS + 1)
SPOILED = FIXED.add("spoiled", PATIENCE_STEPS + 1)
CULPRIT = FIXED.add("culprit", 2)
SCORES = FIXED.add("scores", 4)
LEAD = FIXED.add("lead", 4, low=-1)
DICE = FIXED.add("dice", 2 * 3 * 3)
AFFORDS = FIXED.add("affords", 2 * 5)
PARALLEL = FIXED.add("parallel", 6)
GRANTS = FIXED.add("grants", 2 * 6)
SIZES = FIXED.add("sizes", 2 * 4 + 1)
END_COLORS = FIXED.add("end_colors", 2 * 2 * 5)
MIX_COLORS = FIXED.add("mix_colors", 2 * 5)
GAINS = FIXED.add("gains", 2 * 2 * 5)
LOSSES = FIXED.add("losses", 2 * 2 * 5)
CHOSEN = FIXED.add("chosen_colors", 2 * 5, high=MAX_CRATE)
