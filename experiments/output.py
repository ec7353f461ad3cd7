"""A command's standard output, which holds its result and nothing that an agent prints."""

import contextlib
import json
import os
import sys
from collections.abc import Iterator
from typing import Any


def show(result: Any, as_json: bool) -> None:
    print(json.dumps(result.to_dict(), allow_nan=False) if as_json else result, flush=True)


@contextlib.contextmanager
def prints_to_stderr() -> Iterator[None]:
    """Send all that is printed to standard error, also by compiled code and by processes started here."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)
