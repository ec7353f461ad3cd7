import pytest

from spin_env.core.errors import SpinError
from spin_env.files.reading import decode

WESTERN = [
    "Café\r\n",
    "2\u00d7 Clap\n",
    "2 ÉCLAT ÉLEVÉ\n",
    "# \u2014 \u201cmine\u201d \u20ac\nClap",
    "ñ" * 300 + "\n" * 99,
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", [*WESTERN, "Clap\n" * 50_000 + "Café"], ids=lambda text: ascii(text[:9]))
def test_short_odd_and_long_texts_come_back(text, encoding):
    notes = []
    assert decode(text.encode(encoding), "a.txt", notes.append) == text
    assert ["read as Windows-1252" in note for note in notes] == [True] * (encoding == "cp1252")


@pytest.mark.parametrize("text", ["# Моя колода\nClap", "# 日本語 🎧\nClap", "Clap\n\x1a", "BM", ""])
def test_valid_utf_8_is_never_taken_for_something_else(text):
    assert decode(text.encode(), "a.txt") == text


def test_other_bytes_are_refused():
    with pytest.raises(SpinError, match=r"a\.png: not a text file"):
        decode(bytes(range(256)), "a.png")
