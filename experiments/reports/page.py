"""One self-contained HTML page of headed sections. All text is escaped, so names stay text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib import resources

from spin_env.core.errors import require


@dataclass(frozen=True)
class Cell:
    """A table cell with more than text."""

    text: str
    note: str = ""  # smaller, below the text
    color: str = ""  # a CSS background
    on_dark: bool = False


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]
    text_columns: int = 1  # these come first and align left; the rest are figures
    grid: bool = False  # equal, centred cells, as for a heat map


@dataclass(frozen=True)
class Plot:
    """Made by `plots.to_plot`. `svg` goes into the page as it is."""

    svg: str
    description: str


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[str | Table | Plot] = field(default_factory=list)  # a string is a paragraph


def render_page(title: str, lead: str, facts: Mapping[str, str], sections: Sequence[Section]) -> str:
    """The page: a title, a sentence or two, a strip of labelled facts, and the sections."""
    jinja2 = require("jinja2", "report")
    source = (resources.files(__package__) / "templates" / "page.html").read_text(encoding="utf-8")
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.tests["table"] = lambda part: isinstance(part, Table)
    return str(environment.from_string(source).render(title=title, lead=lead, facts=facts, sections=sections))
