"""Any game in the terminal, as numbered moves, for people who share one keyboard."""

import shutil
import sys
import textwrap

from spin_env.agents.agent import Agent
from spin_env.agents.loading import load
from spin_env.core.errors import SpinError
from spin_env.core.game import ALL_SEATS, Game
from spin_env.core.stream import derive_many
from spin_env.experiments.evaluation.review.advice import advise, likings
from spin_env.files.plain_text import plain_line, plain_lines
from spin_env.replays.players import short_name
from spin_env.table.live_game import LiveGame, Told
from spin_env.table.recorder import Recorder, endings_as_interrupts

CLEAR = "\x1b[H\x1b[2J\x1b[3J"  # the screen, and then the scrollback
_HELP = "Type a move's number or name; 'hint' advises, 'table' shows the table again, and 'quit' stops."
_STORY_HELP = "Type 'say' and then your own words to narrate, for all to read."


def play(game: Game, players: list[Agent | None], seed: int, recorder: Recorder | None) -> None:
    """Play one game, in which `None` is a person. Whatever stops it, `recorder` gets the moves so far."""
    live, stopped = _TerminalGame(game, players, seed), False
    try:
        with endings_as_interrupts():
            live.run()
    except (EOFError, KeyboardInterrupt):
        stopped = True
    finally:
        try:  # saving comes first, since the terminal may be gone
            if recorder and (live.log or any(live.notes.values())):
                recorder.save(live.replay())
        finally:
            live.hide_secrets()
            live.close()
    if stopped:
        _show(f"\nStopped before move {len(live.actions) + 1}.")


class _TerminalGame(LiveGame):
    def __init__(self, game: Game, players: list[Agent | None], seed: int) -> None:
        super().__init__(game, players, seed)
        self.names = [plain_line(short_name(player)) for player in self.players]
        self.briefed: set[int] = set()  # who has been told what they can type
        # Whose secrets the screen may hold.
        self.holder = self.people[0] if len(self.people) == 1 else ALL_SEATS
        # What each other person has yet to read: each item as all may know it, and as that person may.
        self.unread: dict[int, list[tuple[str, str]]] = {seat: [] for seat in self.people}

    def run(self) -> None:
        _show(", ".join(f"player_{seat}: {name}" for seat, name in enumerate(self.names)))
        if self.people and self.game.has_story:
            self._describe()
        while self.running:
            if agent := self.agents[self.mover]:
                moves = sum(mover == self.mover for mover, _ in self.log)
                self._announce(self.obey(self.consult(agent, derive_many(agent.seed, moves + 1)[0])))
            else:
                self._hand_over(self.mover)
                self._announce(self.take(self._ask(self.mover)))
        self._finish()

    def hide_secrets(self) -> None:
        if len(self.people) > 1 and self.holder != ALL_SEATS:
            self.holder = ALL_SEATS
            print(CLEAR, end="", flush=True)

    def _describe(self) -> None:
        _show(f"\n{self.game.text(self.stack.state(0), ALL_SEATS)}\n")
        _show("Make the story your own, or press Enter to skip. All may read what you type.")
        self.notes["setting"] = _read("Where and when is it set? ")
        for seat in self.people:
            if described := _read(f"Who is the DJ of player_{seat}, and what do they play? "):
                self.notes["djs"] = self.notes["djs"] or [""] * self.game.seats
                self.notes["djs"][seat] = described

    def _hand_over(self, seat: int) -> None:
        """Clear the screen for another person, and show only what is public until they have it."""
        if seat == self.holder:
            return
        self.hide_secrets()
        unread, self.unread[seat] = self.unread[seat], []
        for public, _ in unread:
            _show_wrapped(public)
        _read(f"\nPass the keyboard to player_{seat}, who presses Enter once the others look away. ")
        self.holder = seat
        for public, private in unread:
            if private != public:
                _show_wrapped(f"For you alone: {private}")

    def _ask(self, seat: int) -> int:
        legal = self.stack.legal_actions(0)
        self._show_choice(seat, legal)
        while True:
            answer = _read(f"player_{seat}> ")
            command, _, rest = answer.partition(" ")
            if answer.lower() in ("quit", "q", "exit"):
                raise EOFError
            if answer.lower() in ("table", "help", "?"):
                self.briefed.discard(seat)
                self._show_choice(seat, legal)
            elif answer.lower() == "hint":
                self._hint()
            elif command.lower() == "say" and self.game.has_story:
                self._narrate(rest.strip() or _read("Your words: "))
            else:
                try:
                    return self._understand(answer, legal)
                except SpinError as error:
                    _show_wrapped(str(error))

    def _show_choice(self, seat: int, legal: list[int]) -> None:
        _show(f"\n{self.game.text(self.stack.state(0), seat)}\n")
        _show(_columns([f"{n:>3}. {self.game.action_names[action]}" for n, action in enumerate(legal, 1)]))
        if seat not in self.briefed:
            self.briefed.add(seat)
            _show(f"{_HELP}\n{_STORY_HELP}" if self.game.has_story else _HELP)

    def _hint(self) -> None:
        view, adviser = self.view(), load("champion", self.game)
        advice = advise(view, likings(adviser, view))
        names = "; ".join(self.game.action_names[action] for action in advice.actions)
        _show_wrapped(f"{advice.heading or f'{adviser.name} would play'}, the best first: {names}.")
        _show_wrapped(f"Your chance to {advice.chance_of} is {advice.chance:.0%}. {advice.remark}")

    def _understand(self, answer: str, legal: list[int]) -> int:
        numbers = [str(number) for number in range(1, len(legal) + 1)]
        if answer.rstrip(".") in numbers:
            return legal[numbers.index(answer.rstrip("."))]
        if not answer and len(legal) == 1:
            return legal[0]
        if not any(character.isalpha() for character in answer):
            raise SpinError(f"choose a number from 1 to {len(legal)}, a move's name or 'help'")
        action = self.game.action_index(answer)
        if action not in legal:
            raise SpinError(self.stack.refusal(0, action))
        return action

    def _narrate(self, words: str) -> None:
        """Words belong to the last move made."""
        if words:
            self.narrate(words, len(self.actions))
            self._announce(dict.fromkeys([ALL_SEATS, *self.people], f"> {words}"))

    def _announce(self, told: Told) -> None:
        """Show the screen's holder their version, and keep the others' until they have the keyboard."""
        if self.holder != ALL_SEATS or not self.people:
            _show_wrapped(told[self.holder])
        for seat in self.people:
            if seat != self.holder:
                self.unread[seat].append((told[ALL_SEATS], told[seat]))

    def _finish(self) -> None:
        self.hide_secrets()
        for public, _ in max(self.unread.values(), key=len, default=[]):
            _show_wrapped(public)
        state = self.stack.state(0)
        _show(f"\n{self.game.text(state, self.holder)}\n")
        for seat, (score, reward) in enumerate(zip(self.game.scores(state)[0], self.returns, strict=True)):
            _show(f"player_{seat} ({self.names[seat]}): score {score}, reward {reward:.3g}")
        if self.people and self.game.has_story:
            try:
                self._narrate(_read("Any last words for the story? "))
            except (EOFError, KeyboardInterrupt):
                _show("")


def _read(prompt: str) -> str:
    """Not `input`, whose history would let the next person call back a secret move."""
    print(prompt, end="", flush=True)
    try:
        line = sys.stdin.readline() if sys.stdin else ""
    except UnicodeDecodeError:
        return _read("That was not readable as text; try again: ")
    if not line:
        raise EOFError
    return plain_line(line).strip()


def _show(text: str) -> None:
    print("\n".join(plain_lines(text + "\n")), flush=True)


def _width() -> int:
    return min(100, max(40, shutil.get_terminal_size().columns - 1))


def _show_wrapped(text: str) -> None:
    for line in plain_lines(text):
        _show(textwrap.fill(line, _width(), subsequent_indent="  "))


def _columns(items: list[str]) -> str:
    """Items down the first column, then down the next."""
    width = max(map(len, items)) + 2
    rows = -(-len(items) // max(1, _width() // width))
    return "\n".join("".join(item.ljust(width) for item in items[row::rows]).rstrip() for row in range(rows))
