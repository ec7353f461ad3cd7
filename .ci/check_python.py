"""Stop with a plain message if this Python is too old. Any Python can run it."""

import platform
import sys

OLDEST = (3, 11)

if sys.version_info < OLDEST:
    needed = ".".join(map(str, OLDEST))
    sys.exit(
        "spin-env needs Python "
        + needed
        + " or later, and this is "
        + platform.python_version()
        + ". "
        + sys.argv[1]
    )
