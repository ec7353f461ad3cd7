"""What OpenSpiel is told about each game, and its parameters."""

from typing import Any, ClassVar, NamedTuple

import pyspiel

from spin_env.adapters.openspiel.observers import InformationState, Observation
from spin_env.adapters.openspiel.state import CHANCE_OUTCOMES, SpinState
from spin_env.core.errors import SpinError
from spin_env.core.game import Game
from spin_env.core.stream import checked_seed
from spin_env.core.view import View
from spin_env.games import make_game

_Type = pyspiel.GameType


class Limits(NamedTuple):
    moves: int  # no game is longer
    best_return: float = 1.0
    zero_sum: bool = False
    pays_during_play: bool = False


class SpinGame(pyspiel.Game):  # type: ignore[misc]
    name: ClassVar[str]
    title: ClassVar[str]
    seats: ClassVar[int]
    defaults: ClassVar[dict[str, Any]]

    def __init__(self, params: dict[str, Any] | None = None, game: Game | None = None) -> None:
        params = self.defaults | (params or {})
        self.game = game = game or make_game(self.name, **self.options(params))
        limits = self.limits(game.options)
        info = pyspiel.GameInfo(
            num_distinct_actions=game.action_count,
            max_chance_outcomes=CHANCE_OUTCOMES,
            num_players=game.seats,
            min_utility=-1.0,
            max_utility=limits.best_return,
            utility_sum=0.0 if limits.zero_sum else None,
            max_game_length=limits.moves,
        )
        super().__init__(self.game_type(limits), info, params)

    def __reduce__(self) -> tuple[Any, ...]:
        """With our game, so that a copy keeps its cards whatever becomes of the files that named them."""
        return type(self), (self.get_parameters(), self.game)

    @staticmethod
    def options(params: dict[str, Any]) -> dict[str, Any]:
        return params

    @staticmethod
    def limits(options: dict[str, Any]) -> Limits:
        raise NotImplementedError

    @classmethod
    def game_type(cls, limits: Limits) -> Any:
        return _Type(
            short_name=f"spin_{cls.name}",
            long_name=cls.title,
            dynamics=_Type.Dynamics.SEQUENTIAL,
            chance_mode=_Type.ChanceMode.EXPLICIT_STOCHASTIC,
            information=_Type.Information.IMPERFECT_INFORMATION,
            utility=_Type.Utility.ZERO_SUM if limits.zero_sum else _Type.Utility.GENERAL_SUM,
            reward_model=_Type.RewardModel.REWARDS if limits.pays_during_play else _Type.RewardModel.TERMINAL,
            max_num_players=cls.seats,
            min_num_players=cls.seats,
            provides_information_state_string=True,
            provides_information_state_tensor=True,
            provides_observation_string=True,
            provides_observation_tensor=True,
            parameter_specification=cls.defaults,
        )

    def new_initial_state(self) -> SpinState:
        return SpinState(self)

    def state_from_view(self, view: View, seed: int | None = 0) -> SpinState:
        """A state that the view's seat could not tell from the true one, so that a bot can be an agent."""
        theirs: Game = view.views.game
        if (theirs.id, theirs.options) != (self.game.id, self.game.options):
            raise SpinError(f"this view is not of {self}: load the OpenSpiel game with the same options")
        return self.new_initial_state().take_up(view.views.stack.resampled(view.seat, checked_seed(seed)))

    def max_chance_nodes_in_history(self) -> int:
        return SpinState.CHANCE_NODES

    def make_py_observer(self, kind: Any = None, params: dict[str, Any] | None = None) -> Observation:
        if isinstance(kind, dict):  # OpenSpiel leaves the kind out when it wants the default
            kind, params = None, kind
        own_view = kind is None or (
            kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        )
        if params or not own_view:
            raise SpinError("an observer gives one seat's own view, and takes no parameters")
        return (InformationState if kind is not None and kind.perfect_recall else Observation)(self.game)


class Duel(SpinGame):
    name, title, seats = "duel", "The spin-env duel", 2
    defaults = {
        "crates": "standard",
        "second_crate": "",
        "cards": "",
        "start_die": 3,
        "match": "shared",
        "curfew": 180,
        "patience": 5,
    }

    @staticmethod
    def options(params: dict[str, Any]) -> dict[str, Any]:
        """A parameter cannot be a pair, or None."""
        options = dict(params)
        crates = (params["crates"], options.pop("second_crate") or params["crates"])
        return options | {"crates": crates, "cards": params["cards"] or None}

    @staticmethod
    def limits(options: dict[str, Any]) -> Limits:
        # A paid action takes a second or more, and brings fewer than ten free moves with it. The night is
        # over at twice the curfew, but for the rest of that turn.
        return Limits(moves=10 * (2 * options["curfew"] + 100), zero_sum=True)


class TilDawn(SpinGame):
    name, title, seats = "til_dawn", "Spin til Dawn", 3
    defaults = {"threshold": 172, "reward": "palace"}

    @staticmethod
    def limits(options: dict[str, Any]) -> Limits:
        # There are 48 challenges and nine parts of preludes. No night earns 300 hope.
        return Limits(2000, 300.0, pays_during_play=True) if options["reward"] == "hope" else Limits(2000)


def register_games() -> None:
    for kind in (Duel, TilDawn):
        pyspiel.register_game(kind.game_type(kind.limits(kind.defaults)), kind)
