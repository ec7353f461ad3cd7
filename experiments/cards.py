"""List the duel's cards as rules text, or check a file of cards or a crate."""

import argparse
import json
import shutil
import sys
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from spin_env.core.errors import SpinError
from spin_env.experiments.arguments import add_json_argument
from spin_env.experiments.cli import run_script
from spin_env.files.phrases import counted
from spin_env.games.duel.cards.card_files import defines_cards, load_cards
from spin_env.games.duel.cards.crates import BUILT_IN_CRATES, is_crate_name, load_crate
from spin_env.games.duel.cards.saved_files import read_file
from spin_env.games.duel.cards.vocabulary import BANDS, KINDS, Card, built_in_cards, card_set_hash
from spin_env.games.duel.display.card_text import rules_text, stats_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        metavar="FILE",
        help=f"a file of cards, a crate's file, or a built-in crate: {', '.join(BUILT_IN_CRATES)}",
    )
    parser.add_argument("--cards", metavar="FILE", help="extra cards, to list or for the crate to use")
    parser.add_argument(
        "--sheet", type=Path, metavar="FILE.pdf", help="also write the cards to print and cut"
    )
    add_json_argument(parser)


def run(args: argparse.Namespace) -> None:
    if args.sheet and args.sheet.suffix.lower() != ".pdf":
        raise SpinError(f"--sheet writes a PDF, so its name must end in .pdf, unlike {str(args.sheet)!r}")
    holds_cards = (
        args.file is not None and not is_crate_name(args.file) and defines_cards(read_file(args.file))
    )
    if holds_cards and args.cards is not None:
        raise SpinError(f"{args.file} is a file of cards itself; --cards goes with a crate, or with no FILE")
    source = args.file if holds_cards else args.cards
    extra = () if source is None else load_cards(source)
    every_card = (*built_in_cards(), *extra)

    crate = None if holds_cards or args.file is None else load_crate(args.file, every_card)
    shown = extra if holds_cards else [card for card in every_card if crate is None or card.id in crate]
    if args.sheet:
        _write_sheet([card for card in shown for _ in range(crate[card.id] if crate else 1)], args.sheet)
    if args.json:
        print(json.dumps(_summary(shown, every_card, crate)))
    else:
        print(_listing(shown, crate), _totals(shown, crate), sep="\n\n")


def _write_sheet(cards: Sequence[Card], path: Path) -> None:
    from spin_env.games.duel.display.sheet import write_sheet  # which brings PIL

    write_sheet(cards, path)
    print(f"Wrote {counted(len(cards), 'card')} to {path}", file=sys.stderr)


def _summary(
    shown: Sequence[Card], every_card: Sequence[Card], crate: Mapping[str, int] | None
) -> dict[str, Any]:
    summary = {
        "cards": [{"id": card.id, "text": rules_text(card), "fields": card.to_dict()} for card in shown],
        "card_hash": card_set_hash(every_card),
    }
    return summary if crate is None else {"crate": crate, **summary}


def _listing(cards: Sequence[Card], crate: Mapping[str, int] | None) -> str:
    width = max(40, shutil.get_terminal_size((110, 0)).columns)
    lines = []
    for card in cards:
        copies = f"{crate[card.id]}x " if crate else ""
        lines += textwrap.wrap(f"{copies}{card.title}: {stats_text(card)}", width, subsequent_indent="    ")
        lines += textwrap.wrap(rules_text(card), width, initial_indent="    ", subsequent_indent="    ")
    return "\n".join(lines)


def _totals(cards: Sequence[Card], crate: Mapping[str, int] | None) -> str:
    copies = [card for card in cards for _ in range(crate[card.id] if crate else 1)]
    kinds = [card.kind for card in copies]
    by_kind = ", ".join(counted(kinds.count(kind), kind) for kind in KINDS if kind in kinds)
    if crate is None:
        return f"{counted(len(copies), 'card')}: {by_kind}."
    bands = ", ".join(f"{band} {sum(band in card.bands for card in copies)}" for band in BANDS)
    return f"A crate of {counted(len(copies), 'card')}: {by_kind}.\nCards with each band: {bands}."


if __name__ == "__main__":
    run_script("cards")
