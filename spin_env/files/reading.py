"""From a file's bytes to its text."""

import re
from collections.abc import Callable

from spin_env.core.errors import SpinError, note

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_NOT_ASCII = re.compile(r"[A-Za-z]{0,20}[^\x00-\x7f]\w{0,20}")  # a word that depends on the code page


def decode(content: bytes, source: object, tell: Callable[[str], None] = note) -> str:
    """The text, in any encoding that editors and spreadsheets save. `source` names the file in messages.

    The code page of a short file cannot be told, so `tell` hears how one that is not Unicode was read.
    """
    import chardet

    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)
    encoding = found["encoding"] or "utf-8"
    try:
        text = content.decode(encoding)
    except UnicodeError:
        raise SpinError(f"{source}: not a text file in Unicode or Windows-1252; save it as UTF-8") from None
    if not encoding.lower().startswith("utf") and (word := _NOT_ASCII.search(text)):
        tell(f"{source} is not Unicode, so it was read as {encoding}, giving {word[0]!r}; save it as UTF-8")
    return text
