"""What a run shows as it goes: a progress bar, TensorBoard logs, evaluations and the learning curve."""

import io
import sys
from pathlib import Path

from matplotlib.figure import Figure
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from spin_env.core.game import Game
from spin_env.core.stream import derive_many
from spin_env.experiments.arena.matches import play_match
from spin_env.experiments.training.plan import Plan, Progress
from spin_env.experiments.training.run_folder import CURVE, LOGS
from spin_env.experiments.training.settings import Settings
from spin_env.files.writing import write_atomically

_EVALUATION_LABEL = 2**45  # so that no match with an everyday seed meets these deals


class Monitor:
    def __init__(self, folder: Path, plan: Plan, game: Game, progress: Progress, settings: Settings) -> None:
        self._folder, self._plan, self._game, self._progress = folder, plan, game, progress
        self._points, self._games = settings.evaluations, settings.evaluation_games // game.seats * game.seats
        self._opponent = plan.target or "heuristic-v0"
        self._points_passed = int(progress.share_of(plan) * self._points)
        self._writer = SummaryWriter(str(folder / LOGS), purge_step=progress.decisions + 1)
        self._bar = tqdm(
            total=1000,
            initial=int(1000 * progress.share_of(plan)),
            desc="training",
            bar_format="{l_bar}{bar}| {elapsed}<{remaining}{postfix}",
            mininterval=0.5 if sys.stderr.isatty() else 15,
            miniters=0,
        )

    def show(self, figures: dict[str, float]) -> None:
        progress = self._progress
        rate = progress.decisions / max(progress.seconds, 1e-9)
        for name, value in {**figures, "speed/decisions_per_second": rate}.items():
            self._writer.add_scalar(name, value, progress.decisions)
        text = f"{progress.decisions:,} decisions, {rate:,.0f}/s"
        if progress.curve:
            text += f", {progress.curve[-1]['score']:.2f} against {self._opponent}"
        self._bar.set_postfix_str(text, refresh=False)
        self._bar.update(int(1000 * progress.share_of(self._plan)) - self._bar.n)

    def evaluation_is_due(self) -> bool:
        return int(self._progress.share_of(self._plan) * self._points) > self._points_passed

    def evaluate(self, agent: Path) -> None:
        """Add a point to the learning curve."""
        progress, seed = self._progress, int(derive_many(self._plan.seed, _EVALUATION_LABEL)[0])
        self._points_passed = int(progress.share_of(self._plan) * self._points)
        result = play_match(self._game, str(agent.absolute()), self._opponent, self._games, seed, workers=1)
        low, high = result.score_ci
        progress.curve.append(
            {"decisions": progress.decisions, "score": result.score, "low": low, "high": high}
        )
        self._writer.add_scalar("evaluation/score", result.score, progress.decisions)
        self._writer.flush()
        self._draw_curve()

    def close(self) -> None:
        self._bar.close()
        self._writer.close()

    def _draw_curve(self) -> None:
        decisions, score, low, high = (
            [point[key] for point in self._progress.curve] for key in ("decisions", "score", "low", "high")
        )
        millions = [count / 1e6 for count in decisions]
        figure = Figure(figsize=(7, 4), layout="constrained")
        axes = figure.subplots()
        axes.fill_between(millions, low, high, alpha=0.25, label=f"95% interval, {self._games} games")
        axes.plot(millions, score, marker="o", label="score (a draw is half)")
        axes.axhline(0.5, color="grey", linestyle=":")
        axes.set(xlabel="decisions learned from (millions)", xlim=(0, None), ylim=(0, 1))
        axes.set_title(f"{self._game.id}: score against {self._opponent}", parse_math=False)
        axes.legend(loc="best")
        image = io.BytesIO()
        figure.savefig(image, format="png", dpi=110)
        write_atomically(self._folder / CURVE, image.getvalue())
