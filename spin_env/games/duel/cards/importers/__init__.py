"""A crate from a deck list, a spreadsheet or a deck builder's XML. `read_crate` is the one way in."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from spin_env.core.errors import SpinError, need
from spin_env.games.duel.cards.card_names import MAX_CRATE, CardNames
from spin_env.games.duel.cards.faults import Faults, quoted
from spin_env.games.duel.cards.importers.crate_sheet import CrateSheet, rate_header
from spin_env.games.duel.cards.importers.deck_lines import count_in
from spin_env.games.duel.cards.importers.deck_list import DeckList
from spin_env.games.duel.cards.importers.deck_xml import read_xml
from spin_env.games.duel.cards.importers.sections import MAX_LEFT_OUT, Listed
from spin_env.games.duel.cards.saved_files import SavedFile
from spin_env.games.duel.cards.spreadsheets import find_spreadsheet

_ANOTHER_GAME = "\nIs this a list for another game, or for cards that were not loaded?"
_XML = re.compile(r"\s*<(\?xml|!doctype|cockatrice_deck|deck[\s>])", re.IGNORECASE)


def read_crate(file: SavedFile, names: CardNames) -> Counter[str]:
    """Card id to count. A card that is listed twice adds up. What is left out goes into `file.notes`."""
    counts: Counter[str] = Counter()
    asides, faults, strangers = defaultdict(list), Faults(), 0
    for entry in _entries(file, names):
        if entry.aside:
            asides[entry.aside].append(entry)
        else:
            try:
                counts.update(_copies(entry, names))
            except SpinError as fault:
                faults.add(f"{entry.place}: {fault}")
                strangers += "unknown card" in str(fault)
        faults.hint = _ANOTHER_GAME if strangers >= 3 and not counts else ""
        if counts.total() > MAX_CRATE:
            faults.add(f"{entry.place}: this takes the crate past the limit of {MAX_CRATE} cards")
            break
        if sum(map(len, asides.values())) > MAX_LEFT_OUT:
            raise SpinError(
                f"{entry.place}: more than the limit of {MAX_LEFT_OUT:,} entries beside the crate"
            )
    faults.raise_any()
    for aside, entries in asides.items():
        texts = [f"{entry.count} {entry.name}".strip() for entry in entries]
        file.notes.append(f"{entries[0].place}: left out the {aside}: {quoted(texts)}")
    return counts


def _entries(file: SavedFile, names: CardNames) -> Iterable[Listed]:
    text = "\n".join(file.lines).strip()
    if re.match(r'\{\s*"|\[\s*[{"]', text) and text.endswith(("}", "]")) and not names.find(text):
        raise SpinError(f"{file.name}: this is JSON; export the list as text or CSV")
    if _XML.match(text):
        return read_xml(text, file.name)
    sheet = find_spreadsheet(file, lambda cells: rate_header(cells, names))
    return CrateSheet(sheet, names) if sheet else DeckList(file, names)


def _copies(entry: Listed, names: CardNames) -> dict[str, int]:
    need(not entry.fault, entry.fault)
    need(entry.name, "the card's name is missing")
    card, count = names.require(entry.name), count_in(entry.count)
    need(entry.count, f"the count of {names.titles[card]} is missing; write 0 to leave the card out")
    if count is None:
        raise SpinError(f"a count must be a whole number from 0 to {MAX_CRATE}, not {entry.count!r:.60}")
    return {card: count}
