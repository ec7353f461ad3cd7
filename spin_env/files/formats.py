"""The check that every file which we write passes when it is read again."""

from collections.abc import Mapping

from spin_env.core.errors import SpinError


def check_format(header: object, source: object, newest: int, kind: str | None = None) -> int:
    """The `version` in `header`, if we can read it. With a `kind`, its `format` must be that.

    Call it before anything else is checked, since a newer version explains all other faults.
    """
    if not isinstance(header, Mapping) or (kind is not None and header.get("format") != kind):
        raise SpinError(f"{source} is not a {kind or 'spin-env'} file")
    version = header.get("version", None if kind else 1)
    if type(version) is not int or version < 1:
        raise SpinError(f"{source}: version must be a whole number from 1 to {newest}, not {version!r:.60}")
    if version > newest:
        raise SpinError(f"{source}: version {version} needs a newer spin-env; this one reads up to {newest}")
    return version
