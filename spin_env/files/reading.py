"""From a file's bytes to its text."""

from spin_env.core.errors import SpinError

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def decode(content: bytes, source: object) -> str:
    """The text, in any encoding that editors and spreadsheets save. `source` names the file in errors."""
    import charset_normalizer

    best = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS).best()
    if best is None:
        raise SpinError(f"{source}: not a text file; save it as UTF-8")
    return str(best)
