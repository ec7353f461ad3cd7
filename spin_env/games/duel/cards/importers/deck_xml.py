"""Cockatrice's .cod, Magic Online's .dek and OCTGN's .o8d."""

from collections.abc import Iterator
from xml.etree import ElementTree

from spin_env.core.errors import SpinError
from spin_env.games.duel.cards.importers.sections import Listed, aside_named


def read_xml(text: str, name: str) -> Iterator[Listed]:
    if "<!doctype" in text.lower():  # which could define entities of any size
        raise SpinError(f"{name}: this is a web page or XML with a DOCTYPE; export the list as text or CSV")
    try:
        root = ElementTree.fromstring(text)
    except (ElementTree.ParseError, ValueError) as error:
        raise SpinError(f"{name}: not valid XML: {error}") from None
    cards = [(zone, card) for zone in root.iter() for card in zone if card.tag.lower() in ("card", "cards")]
    for number, (zone, card) in enumerate(cards, 1):
        given = {key.lower(): value.strip() for key, value in card.attrib.items()}
        count = given.get("number") or given.get("quantity") or given.get("qty", "")
        aside = "" if zone is root else aside_named(zone.get("name", ""))
        if given.get("sideboard", "").lower() == "true":
            aside = "sideboard"
        yield Listed(f"{name}, card {number}", count, given.get("name", card.text or "").strip(), aside)
