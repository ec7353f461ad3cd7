"""A self-contained HTML page of headed sections. All text is escaped and printable, so names stay text."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import resources
from typing import Any

from spin_env.core.errors import require
from spin_env.experiments.evaluation.reports.formatting import columns, printable, span
from spin_env.experiments.evaluation.reports.terms import meaning

INK, MUTED, RULE, PALE = "#1d2030", "#656b80", "#e3e5ee", "#b9d8ea"
# Okabe and Ito's colors, which stay distinct for color-blind readers.
BLUE, ORANGE, GREEN, PINK, SKY, RED = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"


def score_colors() -> Any:
    """A matplotlib color map from red at 0 to blue at 1."""
    matplotlib = require("matplotlib", "report")
    return matplotlib.colors.ListedColormap(matplotlib.colormaps["RdBu"](range(25, 231)))


def ink_on(color: str) -> str:
    """Black or white, whichever has more contrast with "#rrggbb". By WCAG's measure that is at least 4.5."""
    parts = [part / 255 for part in bytes.fromhex(color[1:])]
    red, green, blue = (
        part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts
    )
    brightness = 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05
    return "#000000" if brightness / 0.05 > 1.05 / brightness else "#ffffff"


@dataclass(frozen=True)
class Cell:
    """A table cell with more than text."""

    text: str
    note: str = ""  # smaller, below the text
    color: str = ""  # of the background, as "#rrggbb"

    @classmethod
    def of_score(cls, score: float, note: str) -> "Cell":
        red, green, blue, _ = score_colors()(score, bytes=True)
        return cls(f"{score:.3f}", note, f"#{red:02x}{green:02x}{blue:02x}")


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]
    text_columns: int = 1  # these come first and align left; the rest are figures
    grid: bool = False  # equal, centred cells, as for a heat map

    @property
    def terms(self) -> Sequence[str]:
        return () if self.grid else self.header  # a grid's headings are names

    def __str__(self) -> str:
        return columns([self.header, *([*map(str, row)] for row in self.rows)])


def cross_table(names: Sequence[str], scores: Mapping[tuple[str, str], Any]) -> Table:
    """Each name's score and its interval against each of the others."""
    cells = {pair: Cell.of_score(score, span(interval, ".2f")) for pair, (score, interval) in scores.items()}
    rows: list[list[str | Cell]] = [
        [name, *(cells.get((name, rival), Cell("·")) for rival in names)] for name in names
    ]
    return Table(["", *names], rows, grid=True)


def settings_table(settings: Mapping[str, Any]) -> Table:
    rows = [
        [name, value if isinstance(value, str) else json.dumps(value), meaning(name, setting=True)]
        for name, value in settings.items()
    ]
    return Table(["Setting", "Value", "Meaning"], rows, text_columns=3)


@dataclass(frozen=True)
class Plot:
    """One picture, drawn for a wide screen and for a phone. Both go into the page as they are."""

    wide: str
    narrow: str
    description: str
    terms: Sequence[str] = ()  # the words of its legend


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[str | Table | Plot]  # a string is a paragraph

    @property
    def meanings(self) -> dict[str, str]:
        """Of the terms in its tables and plots."""
        terms = (term for part in self.parts if not isinstance(part, str) for term in part.terms)
        return {term: meaning(term) for term in terms if meaning(term)}


def render_page(title: str, lead: str, facts: Mapping[str, str], sections: Sequence[Section]) -> str:
    """The page: a title, a sentence or two, a strip of labelled facts, and the sections.

    Each section ends with the meanings of its terms.
    """
    jinja2 = require("jinja2", "report")
    source = (resources.files(__package__) / "templates" / "page.html").read_text(encoding="utf-8")
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True, finalize=_shown)
    environment.globals.update(ink=INK, muted=MUTED, rule=RULE, accent=ORANGE, ink_on=ink_on)
    environment.tests["table"] = lambda part: isinstance(part, Table)
    return str(environment.from_string(source).render(title=title, lead=lead, facts=facts, sections=sections))


def _shown(value: Any) -> Any:
    return printable(value) if type(value) is str else value  # a plot is markup, which subclasses `str`
