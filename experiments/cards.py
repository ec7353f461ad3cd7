"""List the duel's cards as rules text, or check a file of cards or a crate, or invent a set."""

import argparse
import json
import os
import shutil
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from spin_env.core.errors import SpinError, say
from spin_env.experiments.arguments import add_json_argument
from spin_env.files.phrases import counted, listed
from spin_env.files.writing import write_atomically
from spin_env.games.duel.cards.card_files import defines_cards
from spin_env.games.duel.cards.card_sets import card_set, own_cards, removed_cards
from spin_env.games.duel.cards.crates import BUILT_IN_CRATES, is_crate_name, load_crate
from spin_env.games.duel.cards.invented import TEST_SEEDS, invent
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
    parser.add_argument("--cards", metavar="FILE", help="your own cards, to list or for the crate to use")
    parser.add_argument(
        "--sheet", type=Path, metavar="FILE.pdf", help="also write the cards to print and cut"
    )
    parser.add_argument(
        "--invent",
        type=int,
        metavar="SEED",
        help=f"invent 48 cards and six crates; seeds below {TEST_SEEDS.stop:,} are never trained on",
    )
    parser.add_argument(
        "--in-place", action="store_true", help="with --invent: replace the built-in cards, not add to them"
    )
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="with --invent: write the cards and crates here"
    )
    add_json_argument(parser)


def run(args: argparse.Namespace) -> None:
    if args.sheet and args.sheet.suffix.lower() != ".pdf":
        raise SpinError(f"--sheet writes a PDF, so its name must end in .pdf, unlike {str(args.sheet)!r}")
    if args.invent is None and (args.out or args.in_place):
        raise SpinError("--out and --in-place go with --invent SEED")
    every_card, crate = _read(args) if args.invent is None else (_invent(args), None)
    if crate is not None:
        shown = tuple(card for card in every_card if card.id in crate)
    else:
        shown = every_card if args.file is None and args.invent is None else own_cards(every_card)
    copies = [card for card in shown for _ in range(crate[card.id] if crate else 1)]
    if args.sheet:
        from spin_env.games.duel.display.sheet import write_sheet  # which brings PIL

        write_sheet(copies, args.sheet)
        say(f"Wrote {counted(len(copies), 'card')} to {args.sheet}", prefix="")
    if args.json:
        print(json.dumps(_summary(shown, every_card, crate)))
    else:
        edits = "" if crate else _edits(every_card)
        print(*filter(None, (_listing(shown, crate), _totals(copies, crate), edits)), sep="\n\n")


def _read(args: argparse.Namespace) -> tuple[tuple[Card, ...], dict[str, int] | None]:
    """Every card of the game, and the crate if FILE is one."""
    if args.file is None:
        return card_set(args.cards), None
    is_file = os.path.isfile(os.path.expanduser(args.file)) and not is_crate_name(args.file)  # noqa: PTH111, PTH113
    if not is_file or not defines_cards(read_file(args.file)):
        cards = card_set(args.cards)
        return cards, load_crate(args.file, cards)
    if args.cards is not None:
        raise SpinError(f"{args.file} is a file of cards itself; --cards goes with a crate, or with no FILE")
    return card_set(args.file), None


def _invent(args: argparse.Namespace) -> tuple[Card, ...]:
    if args.file or args.cards:
        raise SpinError("--invent makes cards of its own, so it takes no FILE and no --cards")
    invented = invent(args.invent, args.in_place)
    if args.out:
        files = {args.out / name: text.encode() for name, text in invented.files().items()}
        for path, content in files.items():
            if os.path.exists(path) and not (path.is_file() and path.read_bytes() == content):  # noqa: PTH110
                raise SpinError(f"{path} exists and differs; choose another --out")
        for path, content in files.items():
            write_atomically(path, content)
        say(f"Wrote {listed([path.name for path in files])} to {args.out}", prefix="")
    return invented.cards


def _edits(cards: Sequence[Card]) -> str:
    built_in = {card.id for card in built_in_cards()}
    edits = {
        "changed": [card for card in own_cards(cards) if card.id in built_in],
        "removed": removed_cards(cards),
    }
    return "\n".join(
        f"Built-in cards {edit}: {listed([card.title for card in edited])}."
        for edit, edited in edits.items()
        if edited
    )


def _summary(
    shown: Sequence[Card], every_card: Sequence[Card], crate: Mapping[str, int] | None
) -> dict[str, Any]:
    summary: dict[str, Any] = {
        "cards": [{"id": card.id, "text": rules_text(card), "fields": card.to_dict()} for card in shown],
        "card_hash": card_set_hash(every_card),
    }
    if removed := removed_cards(every_card):
        summary["removed"] = [card.id for card in removed]
    return summary if crate is None else {"crate": crate, **summary}


def _listing(cards: Sequence[Card], crate: Mapping[str, int] | None) -> str:
    width = max(40, shutil.get_terminal_size((110, 0)).columns)
    lines = []
    for card in cards:
        copies = f"{crate[card.id]}x " if crate else ""
        lines += textwrap.wrap(f"{copies}{card.title}: {stats_text(card)}", width, subsequent_indent="    ")
        lines += textwrap.wrap(rules_text(card), width, initial_indent="    ", subsequent_indent="    ")
    return "\n".join(lines)


def _totals(copies: Sequence[Card], crate: Mapping[str, int] | None) -> str:
    kinds = [card.kind for card in copies]
    by_kind = ", ".join(counted(kinds.count(kind), kind) for kind in KINDS if kind in kinds)
    if crate is None:
        return f"{counted(len(copies), 'card')}: {by_kind}." if copies else ""
    bands = ", ".join(f"{band} {sum(band in card.bands for card in copies)}" for band in BANDS)
    return f"A crate of {counted(len(copies), 'card')}: {by_kind}.\nCards with each band: {bands}."
