"""What a user's factory has made: one player for each game and seat, or one batched policy for all."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from spin_env.agents.users.forfeits import Answer, Fault, Forfeit, cause_of
from spin_env.agents.users.stopwatch import OutOfTime, Stopwatch
from spin_env.core.errors import IllegalAction, SpinError
from spin_env.core.global_state import seed_global_generators
from spin_env.core.move_names import action_named
from spin_env.core.records import Ints
from spin_env.core.stack import as_action, as_actions
from spin_env.core.stream import side_seed
from spin_env.core.view import View, Views

Factory = Callable[..., Any]


class Batched:
    """A policy that answers many games in one call."""

    def __init__(self, policy: Callable[[Views], Any]) -> None:
        self.policy = policy
        self.__name__ = getattr(policy, "__name__", type(policy).__name__)

    def answers(self, views: Views) -> list[Answer]:
        """A name that is no legal move forfeits its own game, and no other."""
        replies = _plain(self.policy(views))
        if isinstance(replies, str):
            replies = [replies]
        if isinstance(replies, list | tuple) and any(isinstance(reply, str) for reply in replies):
            _check_shape((len(replies),), views)
            return [_answer(reply, views[row]) for row, reply in enumerate(replies)]
        actions = np.atleast_1d(as_actions(replies).squeeze())  # a column will do
        _check_shape(actions.shape, views)
        return list(actions.tolist())

    def act(self, view: View) -> int:
        return _action(self.answers(view.views)[0])


def _check_shape(shape: tuple[int, ...], views: Views) -> None:
    if shape != (len(views),):
        raise IllegalAction(f"expected {len(views)} actions, one a game, not shape {shape}")


def _answer(reply: Any, view: View) -> Answer:
    """What a policy means by its reply to one view: an action's number, or its name."""
    reply = _unwrapped(reply)
    try:
        return action_named(view, reply) if isinstance(reply, str) else as_action(reply)
    except IllegalAction as error:
        return Forfeit(Fault.ERROR, cause_of(error))


def _action(answer: Answer) -> int:
    """Where no game can be forfeited, a bad reply is an error."""
    if isinstance(answer, Forfeit):
        raise IllegalAction(answer.cause.removeprefix("IllegalAction: "))
    return answer


def _plain(answer: Any) -> Any:
    """An array or a tensor, on any device, as Python's lists and numbers."""
    return answer.tolist() if hasattr(answer, "tolist") else answer


def _unwrapped(answer: Any) -> Any:
    """One action, which a network that works on batches gives in an array of one."""
    answer = _plain(answer)
    is_wrapped = isinstance(answer, list | tuple) and len(answer) == 1
    return _unwrapped(answer[0]) if is_wrapped else answer


def batched(policy: Callable[[Views], Any]) -> Batched:
    """Mark a function from `Views` to an action for each, so that it is asked about many games at once.

        first_legal = spin_env.agents.batched(lambda views: views.masks.argmax(axis=1))

    `views.observations` and `views.masks` have a row for each game, and `views.ids` can key a memory.
    Return an array, tensor or list of actions, or a list of their names. Draw chance from the global
    generators, which a run seeds for each call.
    The result can be given wherever an agent can, or returned by the factory of a `py:` spec.
    """
    if not callable(policy):
        raise SpinError(f"batched takes a function from views to actions, not {policy!r:.60}")
    return Batched(policy)


def policy_of(player: Any) -> Any:
    """A user's player is a function of a view, or has one as its `act`. None if it is neither."""
    policy = getattr(player, "act", player)
    return policy if callable(policy) else None


class Players:
    """Calls the factory once at the start, which checks it, and then for each new one of `Views.ids`."""

    def __init__(self, name: str, game: str, seed: int, factory: Factory) -> None:
        self.name, self.game, self.factory = name, game, factory
        first = self._make(seed % 2**32)
        self.for_all = first if isinstance(first, Batched) else None
        self._unseated = None if self.for_all else first
        self._seated: dict[int, Any] = {}

    def _make(self, seed: int) -> Any:
        try:
            made = self.factory(game=self.game, seed=seed)
        except (KeyboardInterrupt, OutOfTime):
            raise
        except BaseException as error:
            raise SpinError(f"{self.name}: the factory raised {cause_of(error)}") from error
        if policy_of(made) is None:
            raise SpinError(f"{self.name}: the factory must return an agent or a function, not {made!r:.60}")
        return made

    def seat_first(self, id_: int) -> None:
        """Let the player that was made at the start take this seat, unless it has one."""
        if self._unseated is not None and id_ not in self._seated:
            self._seated[id_], self._unseated = self._unseated, None

    def forget(self, ids: Iterable[int]) -> None:
        for id_ in ids:
            self._seated.pop(id_, None)

    def actions(self, views: Views, seeds: Ints) -> Ints:
        """An action for each view. Errors pass."""
        answers = (answer for _, call in self._calls(views, seeds) for answer in call())
        return np.array([_action(answer) for answer in answers], np.int64)

    def answers(
        self, views: Views, seeds: Ints, watch: Stopwatch, passing: tuple[type[BaseException], ...]
    ) -> Iterator[Sequence[Answer]]:
        """What came of each call, as it ends. Any error but those `passing` forfeits."""
        seed_global_generators(side_seed(int(seeds[0]), "generators"))
        for count, call in self._calls(views, seeds):
            answers: Sequence[Answer]
            try:
                answers = watch.run(call)
            except passing:
                raise
            except OutOfTime:
                answers = [Forfeit.on_time(watch.seconds)] * count
            except BaseException as error:
                answers = [Forfeit(Fault.ERROR, cause_of(error))] * count
            yield answers

    def _calls(self, views: Views, seeds: Ints) -> Iterator[tuple[int, Callable[[], list[Answer]]]]:
        """The calls into the user's code that answer `views` in order, and how many views each answers."""
        if self.for_all:
            yield len(views), partial(self.for_all.answers, views)
            return
        _ = views.observations, views.masks  # far cheaper for all at once
        for row, (id_, seed) in enumerate(zip(views.ids.tolist(), seeds.tolist(), strict=True)):
            yield 1, partial(self._ask, id_, seed, views[row])

    def _ask(self, id_: int, seed: int, view: View) -> list[Answer]:
        if id_ not in self._seated:
            self._seated[id_] = self._make(side_seed(seed, "factory"))
        return [_answer(policy_of(self._seated[id_])(view), view)]
