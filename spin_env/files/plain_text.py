"""Other people's text, made fit for a terminal or a picture."""

import re

# Control codes, the marks that reorder a line, and lone surrogates, which no encoding can write.
_UNSAFE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain_lines(text: str) -> list[str]:
    """The lines of `text`, with a replacement mark for anything that a terminal would obey."""
    return _UNSAFE.sub("\ufffd", text).expandtabs(4).splitlines()


def plain_line(text: str) -> str:
    """Like `plain_lines`, joined into one line."""
    return " ".join(plain_lines(text))
