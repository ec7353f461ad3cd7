"""Which cards each game is dealt: always the same, or invented training sets without end."""

import bisect
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from spin_env.core.errors import SpinError, need, whole_number
from spin_env.core.game import Game
from spin_env.core.records import Ints
from spin_env.core.stack import Stack
from spin_env.games import make_game

if TYPE_CHECKING:
    from spin_env.games.duel.training_games import TrainingGames

GAMES_A_ROW = 4  # on a shared set, so that making sets is a small part of the work
MAX_SETS = 4096  # side by side: each takes about 3 ms to make and 150 kB to keep


def make_dealer(
    game: str | Game,
    size: int,
    invented: bool | int,
    training_sets: int | range | None,
    options: dict[str, Any],
) -> "Dealer":
    """The dealer for `size` games, from the settings that every form of the environment takes."""
    is_flag = isinstance(invented, bool | np.bool_)
    sets = size * bool(invented) if is_flag else whole_number("invented, unless True,", invented, 0, 2**62)
    if not sets:
        need(training_sets is None, "training_sets limits the invented sets, so give invented=True as well")
        return Dealer(make_game(game, **options))
    if sets > size:
        raise SpinError(
            f"invented={sets} asks for more sets side by side than there are games ({size}); "
            f"to limit training to {sets} sets, give invented=True, training_sets={sets}"
        )
    need(sets <= MAX_SETS, f"at most {MAX_SETS} sets fit side by side, not {sets}; give invented=32, say")
    from spin_env.games.duel.training_games import TrainingGames  # games are imported on first use

    base = make_game(game, **{name: value for name, value in options.items() if name != "crates"})
    games = TrainingGames(base, options.get("crates"), training_sets)
    return InventingDealer(base, games, size, sets, 1 if is_flag else GAMES_A_ROW)


class Dealer:
    """It starts the games of a stack. Rows and seeds are arrays of that stack's device."""

    invents = False

    def __init__(self, game: Game) -> None:
        self.game = game  # all that it deals have this game's actions and observation

    def begin(self, seed: int, options: Mapping[str, Any] | None) -> Stack:
        """One game for an environment's `reset`: from `options["position"]` if given, or else a new deal."""
        if options is not None and not isinstance(options, Mapping):
            raise SpinError(f"options must be a dict, not {type(options).__name__}")
        if options and "position" in options:
            position = options["position"]
            return Stack.resume(self.game_of(position, self.game), position, seed, history=True)
        return Stack.deal(self.game_for(seed), [seed], history=True)

    def game_for(self, seed: int) -> Game:
        return self.game

    def game_of(self, position: Mapping[str, Any], usual: Game) -> Game:
        """The game in which to resume a position, in a row that is played by `usual`."""
        return usual

    def restart(self, stack: Stack, rows: Ints, seeds: Ints) -> None:
        """Deal the next game in some rows."""
        stack.restart(rows, seeds)

    def start_over(self, stack: Stack, seeds: Ints) -> None:
        """Deal in all rows, whatever was played before."""
        self.restart(stack, stack.rows, seeds)

    def resume(self, stack: Stack, rows: Ints, games: Sequence[Game], states: Stack) -> None:
        """Start some rows, given in numpy, from positions that were read by their `game_of`."""
        stack.replace(rows, states)


class InventingDealer(Dealer):
    """The rows form groups, and each group plays one set after another.

    A row takes its group's newest set when it starts a game, so no game is cut short. After `games_a_row`
    deals for each of its rows, the group gets a new set.
    """

    invents = True

    def __init__(self, game: Game, games: "TrainingGames", size: int, groups: int, games_a_row: int) -> None:
        super().__init__(game)
        self._games, self._games_a_row = games, games_a_row
        self._edges = [group * size // groups for group in range(groups + 1)]
        self._newest = [game] * groups
        self._deals_left = [0] * groups

    def game_for(self, seed: int) -> Game:
        return self._games.draw(seed)

    def game_of(self, position: Mapping[str, Any], usual: Game) -> Game:
        return self._games.of_position(position)

    def restart(self, stack: Stack, rows: Ints, seeds: Ints) -> None:
        moving = defaultdict(list)
        for row, seed in zip(rows.tolist(), seeds.tolist(), strict=True):
            game = self._next_game(bisect.bisect(self._edges, row) - 1, seed)
            if game is not stack.game_at(row):
                moving[game].append(row)
        for game, its_rows in moving.items():
            stack.play_by(game, np.array(its_rows))
        stack.restart(rows, seeds)

    def start_over(self, stack: Stack, seeds: Ints) -> None:
        self._deals_left = [0] * len(self._newest)
        super().start_over(stack, seeds)

    def resume(self, stack: Stack, rows: Ints, games: Sequence[Game], states: Stack) -> None:
        for row, game in zip(rows, games, strict=True):
            stack.play_by(game, np.array([row]))
        super().resume(stack, rows, games, states)

    def _next_game(self, group: int, seed: int) -> Game:
        if not self._deals_left[group]:
            self._newest[group] = self.game_for(seed)
            self._deals_left[group] = self._games_a_row * (self._edges[group + 1] - self._edges[group])
        self._deals_left[group] -= 1
        return self._newest[group]
