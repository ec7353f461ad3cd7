"""The three DJs: the spirit that carries each, what they are like, and their power."""

from typing import NamedTuple


class Spirit(NamedTuple):
    name: str
    treasure: str
    character: str
    power: str


SPIRITS = (  # by seat
    Spirit(
        "Kusanagi",
        "the sword",
        "Makes up their mind in one stroke, and wastes no words on it. A born rebel and a bit of a "
        "show-off, whose every drop lands like an edge.",
        "Cuts the library, to choose which card comes next.",
    ),
    Spirit(
        "Yata",
        "the mirror",
        "Takes in the mood of a room and plays it back, one tune answering another. Goes so still while "
        "thinking that people mistake it for not caring.",
        "Switches a record with the mixer card beside it, even after seeing the inertia.",
    ),
    Spirit(
        "Yasakani",
        "the jewel",
        "Has the lightest hands and the roughest sound. Crowds come to that glow from miles around, yet "
        "hardly anyone is let close.",
        "Draws a whole new library, once in each event.",
    ),
)
