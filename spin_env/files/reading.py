"""From a file's bytes to its text."""

from spin_env.core.errors import SpinError

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


def decode(content: bytes, source: object) -> str:
    """The text, in any encoding that editors and spreadsheets save. `source` names the file in errors."""
    import chardet

    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)
    try:
        return content.decode(found["encoding"] or "utf-8")
    except UnicodeError:
        raise SpinError(f"{source}: not a text file; save it as UTF-8") from None
