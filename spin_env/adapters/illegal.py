"""What the adapters do about a caller's illegal action."""

import warnings

from spin_env.batch import ILLEGAL_MODES
from spin_env.core.errors import SpinWarning, one_of

CURE = (
    "Choose among the actions that the mask allows. With Stable-Baselines3, use sb3-contrib's MaskablePPO, "
    "MaskableEvalCallback and maskable.evaluation.evaluate_policy: the plain ones drop the mask."
)


class ForfeitWarning(SpinWarning):
    """A game was lost to an illegal action, so its reward says nothing about how well anyone played."""


def forfeits(illegal: object) -> bool:
    return one_of("illegal mode", illegal, ILLEGAL_MODES) == "forfeit"


class WarnsOfForfeits:
    _has_warned = False

    def _warn_of_forfeit(self) -> None:
        """Once. The words never vary, so that Python also shows them once for many environments."""
        if not self._has_warned:
            said = f'a game was lost to an illegal action. {CURE} illegal="raise" shows each one.'
            warnings.warn(said, ForfeitWarning, stacklevel=1)
            self._has_warned = True
