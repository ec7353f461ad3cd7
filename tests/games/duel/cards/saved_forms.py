"""The ways in which editors and spreadsheets save one and the same file."""

import codecs
import csv
import io
from pathlib import Path

from spin_env.games.duel.cards.card_sets import card_set, own_cards

SAMPLES = Path(__file__).parents[3] / "samples"

ANY_TEXT = {
    "upper case": lambda text: text.upper().encode(),
    "lower case": lambda text: text.lower().encode(),
    "stray spaces": lambda text: "".join(f"  {line}  \n" for line in text.splitlines()).encode(),
    "no-break spaces": lambda text: text.replace(" ", "\xa0").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "UTF-16 with no mark": lambda text: text.encode("utf-16-le"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "decomposed accents": lambda text: text.replace("é", "e\u0301").encode(),
    "Windows line ends": lambda text: text.replace("\n", "\r\n").encode(),
    "old Mac line ends": lambda text: text.replace("\n", "\r").encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "comments": lambda text: ("# it's, \"mine\n" + text + "# it's, \"mine\n").encode(),
    "a code fence": lambda text: f"```text\n{text}```\n".encode(),
    "gray": lambda text: text.replace("grey", "gray").replace("Grey", "Gray").encode(),
    "black, blue and red": lambda text: (
        text.replace("grey", "black")
        .replace("Grey", "Black")
        .replace("cyan", "blue")
        .replace("scarlet", "red")
    ).encode(),
}


def rewritten(text, change=lambda row: row, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(change(row) for row in csv.reader(text.splitlines()))
    return out.getvalue()


ANY_TABLE = {
    "semicolons": lambda text: rewritten(text, delimiter=";").encode(),
    "tabs": lambda text: rewritten(text, delimiter="\t").encode(),
    "Excel's Unicode text": lambda text: rewritten(text, delimiter="\t").encode("utf-16"),
    "a separator line": lambda text: ("sep=;\n" + rewritten(text, delimiter=";")).encode(),
    "a title": lambda text: ("My set, second draft,,\n,,,\n" + text).encode(),
    "a title and semicolons": lambda text: ("Mine, all mine;;\n" + rewritten(text, delimiter=";")).encode(),
    "a version": lambda text: ("version = 1,,\n" + text).encode(),
    "empty rows": lambda text: text.replace("\n", "\n,,,\n").encode(),
    "all quoted": lambda text: rewritten(text, quoting=csv.QUOTE_ALL).encode(),
    "padded cells": lambda text: rewritten(text, lambda row: [f" {cell} " for cell in row]).encode(),
    "empty columns": lambda text: rewritten(text, lambda row: ["", *row, "", ""]).encode(),
    "columns reversed": lambda text: rewritten(text, lambda row: row[::-1]).encode(),
    "decimals": lambda text: rewritten(text, lambda row: [c + ".0" * c.isdigit() for c in row]).encode(),
    "exponents": lambda text: rewritten(
        text, lambda row: [c + ".00E+00" * c.isdigit() for c in row]
    ).encode(),
    "the header again": lambda text: (text + text.splitlines()[0]).encode(),
}


def load_cards(source):
    return own_cards(card_set(source))


def saved(folder, name, content):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def resaved(folder, sample, form):
    """A sample file, saved again in one of the forms above."""
    return saved(folder, sample, (ANY_TEXT | ANY_TABLE)[form]((SAMPLES / sample).read_text(encoding="utf-8")))
