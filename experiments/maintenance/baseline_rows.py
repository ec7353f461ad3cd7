"""The baselines' scores in the manual: a data file, and the table and the plot that are made from it."""

import io
import json
import math
import re
from collections.abc import Iterable
from pathlib import Path
from statistics import mean

from spin_env.core.errors import SpinError, cannot, need, require
from spin_env.experiments.evaluation.reports.page import BLUE, GREEN, MUTED, ORANGE, RULE
from spin_env.files.formats import check_format
from spin_env.files.schema import Schema, parse
from spin_env.files.writing import write_atomically

FORMAT, FORMAT_VERSION = "spin-env baselines", 1
DATA, PAGE, PLOT = "baselines.json", "figures.md", "images/unseen.png"
HEADER = "| Baseline | Each run | Against `heuristic` |\n| --- | --- | --- |\n"
_TABLE = re.compile(re.escape(HEADER) + r"(\|.*\n)*")
_COLORS = {"agents": MUTED, "example": GREEN, "trainer": BLUE, "specialists": ORANGE}  # in the table's order


class Row(Schema):
    part: str
    label: str
    sets: int  # the limit on its training sets, or 0
    seed: int  # of its training, or the number of a specialist's set; otherwise 0
    budget: str
    games: int
    score: float
    low: float  # these two are its 95% interval
    high: float


def read_rows(docs: Path) -> list[Row]:
    _page(docs)  # so that a wrong folder is found before any run
    if not (file := docs / DATA).exists():
        return []
    try:
        stored = json.loads(file.read_bytes())
    except ValueError as error:
        raise SpinError(f"{file} is damaged: {error}") from error
    check_format(stored, file, FORMAT_VERSION, FORMAT)
    return [parse(Row, row, str(file)) for row in stored["rows"]]


def write_rows(docs: Path, rows: Iterable[Row]) -> str:
    """Write all three, and return the table."""
    ordered = sorted(rows, key=_place)
    lines = ",\n".join(f" {json.dumps(row.model_dump())}" for row in ordered)
    write_atomically(
        docs / DATA, f'{{"format": "{FORMAT}", "version": {FORMAT_VERSION}, "rows": [\n{lines}\n]}}\n'
    )
    text = table(ordered)
    write_atomically(docs / PAGE, _TABLE.sub(lambda _: text, _page(docs)))
    write_atomically(docs / PLOT, _plot(ordered))
    return text


def table(rows: Iterable[Row]) -> str:
    lines = []
    for (label, budget), runs in _groups(rows).items():
        if len(runs) == 1:
            scores = f"{runs[0].score:.3f} ({runs[0].low:.3f} to {runs[0].high:.3f})"
        else:
            each = ", ".join(f"{run.score:.3f}" for run in runs)
            widest = max(max(run.high - run.score, run.score - run.low) for run in runs)
            scores = f"{mean(run.score for run in runs):.3f}, the mean of {each} (each ± {widest:.3f})"
        lines.append(f"| {label} | {budget} | {scores} |\n".replace("|  |", "| |"))
    return HEADER + "".join(lines)


def _place(row: Row) -> tuple[int, float]:
    """The built-in agents go by their scores, and runs by their number of sets."""
    return list(_COLORS).index(row.part), row.score if row.part == "agents" else row.sets or math.inf


def _groups(rows: Iterable[Row]) -> dict[tuple[str, str], list[Row]]:
    """Runs that differ only in their seeds."""
    groups: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        groups.setdefault((row.label, row.budget), []).append(row)
    return groups


def _page(docs: Path) -> str:
    with cannot(f"read {docs / PAGE}"):
        text = (docs / PAGE).read_text("utf-8")
    need(HEADER in text, f"{docs / PAGE} has no table that begins {HEADER.splitlines()[0]}")
    return text


def _plot(rows: list[Row]) -> bytes:
    groups = _groups(rows)
    size = 7.5, 1.0 + 0.3 * len(groups)
    figure = require("matplotlib.figure", "report").Figure(figsize=size, layout="constrained")
    axes = figure.subplots()
    for place, runs in enumerate(groups.values()):
        for number, run in enumerate(runs):
            height = place + 0.6 * (number - (len(runs) - 1) / 2) / len(runs)
            axes.plot([run.low, run.high], [height, height], color=_COLORS[run.part], linewidth=1.2)
            axes.plot(run.score, height, "o", color=_COLORS[run.part], markersize=4, clip_on=False)
    axes.axvline(0.5, color=MUTED, linestyle=":")
    labels = [f"{label} ({budget})" if budget else label for label, budget in groups]
    axes.set_yticks(range(len(groups)), [label.replace("`", "") for label in labels])
    axes.set(xlim=(0, 1), ylim=(len(groups) - 0.4, -0.6))
    figure.supxlabel("Score against heuristic: a dot for each run, with its 95% interval", size="medium")
    axes.grid(color=RULE)
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=110)
    return image.getvalue()
