"""What a run shows as it goes: a progress bar, TensorBoard logs, evaluations and the learning curve."""

import io
import sys
import time
from typing import Any

from matplotlib.figure import Figure
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter
from tqdm import tqdm

from spin_env.agents import Agent
from spin_env.core.errors import cannot
from spin_env.core.stream import derive_many
from spin_env.experiments.evaluation.match import match
from spin_env.experiments.training.config import Totals
from spin_env.experiments.training.run import Run
from spin_env.experiments.training.run_files import CURVE, CURVE_PIXELS, LOGS
from spin_env.files.writing import keep_current, write_atomically

_DPI = 110
_EVALUATION_LABEL = 2**45  # so that no match with an everyday seed meets these deals


class Monitor:
    def __init__(self, run: Run, totals: Totals, shown: bool) -> None:
        self._folder, self._config, self._game, self._totals = run.folder, run.config, run.game, totals
        self._points, games = run.config.settings.evaluations, run.config.settings.evaluation_games
        self._games = games - games % run.game.seats
        self._opponent = run.yardstick
        self._points_passed = int(totals.share_of(run.config) * self._points)
        self._events = run.folder / LOGS / f"events.out.tfevents.{time.time():.6f}"
        self._log(file_version="brain.Event:2")
        # TensorBoard then drops what a killed run logged after its last checkpoint.
        self._log(step=totals.decisions + 1, session_log=SessionLog(status=SessionLog.START))
        self._bar = tqdm(
            total=1000,
            initial=int(1000 * totals.share_of(run.config)),
            desc="training",
            bar_format="{l_bar}{bar}| {elapsed}<{remaining}{postfix}",
            mininterval=0.5 if sys.stderr.isatty() else 15,
            miniters=0,
            disable=not shown,
        )

    def show(self, figures: dict[str, float]) -> None:
        totals = self._totals
        values = [Summary.Value(tag=name, simple_value=value) for name, value in figures.items()]
        self._log(step=totals.decisions, summary=Summary(value=values))
        text = f"{totals.decisions:,} decisions, {figures['speed/decisions_per_second']:,.0f}/s"
        if totals.curve:
            text += f", {totals.curve[-1]['score']:.2f} against {self._opponent.name}"
        self._bar.set_postfix_str(text, refresh=False)
        self._bar.update(int(1000 * totals.share_of(self._config)) - self._bar.n)

    def evaluation_is_due(self) -> bool:
        return int(self._totals.share_of(self._config) * self._points) > self._points_passed

    def evaluate(self, agent: Agent) -> float:
        """Add a point to the learning curve."""
        totals, seed = self._totals, int(derive_many(self._config.seed, _EVALUATION_LABEL)[0])
        self._points_passed = int(totals.share_of(self._config) * self._points)
        how: dict[str, Any] = {"workers": 1, "move_seconds": self._opponent.move_seconds, "progress": False}
        result = match(agent, self._opponent, self._games, seed, game=self._game, **how)
        low, high = result.score_ci
        totals.curve.append({"decisions": totals.decisions, "score": result.score, "low": low, "high": high})
        self._draw_curve()
        return result.score

    def close(self) -> None:
        self._bar.close()

    def _log(self, **fields: Any) -> None:
        """Written here and now: the usual writer's thread would meet a full disk with a traceback."""
        with cannot(f"write {self._events}"):
            self._events.parent.mkdir(exist_ok=True)
            with self._events.open("ab") as file:
                RecordWriter(file).write(Event(wall_time=time.time(), **fields).SerializeToString())

    def _draw_curve(self) -> None:
        curve = {key: [point[key] for point in self._totals.curve] for key in self._totals.curve[0]}
        millions = [count / 1e6 for count in curve["decisions"]]
        figure = Figure(figsize=(CURVE_PIXELS[0] / _DPI, CURVE_PIXELS[1] / _DPI), layout="constrained")
        axes = figure.subplots()
        label = f"95% interval, {self._games} games"
        axes.fill_between(millions, curve["low"], curve["high"], alpha=0.25, label=label)
        axes.plot(millions, curve["score"], marker="o", label="score (a draw is half)")
        axes.axhline(0.5, color="grey", linestyle=":")
        axes.set(xlabel="decisions learned from (millions)", xlim=(0, None), ylim=(0, 1))
        axes.set_title(f"{self._game.id}: score against {self._opponent.name}", parse_math=False)
        axes.legend(loc="best")
        image = io.BytesIO()
        figure.savefig(image, format="png", dpi=_DPI, bbox_inches=figure.bbox_inches)  # in any user's style
        keep_current(self._folder / CURVE, lambda path: write_atomically(path, image.getvalue()))
