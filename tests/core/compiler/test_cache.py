import os
import sys

import pytest

from spin_env.core.compiler import cache

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems have places of their own")


@pytest.fixture(autouse=True)
def no_place_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "XDG_CACHE_HOME", "SPIN_ENV_CACHE"):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize(
    ("names", "folder"),
    [
        (["HOME"], "HOME/.cache/spin-env"),
        (["HOME", "XDG_CACHE_HOME"], "XDG_CACHE_HOME/spin-env"),
        (["HOME", "XDG_CACHE_HOME", "SPIN_ENV_CACHE"], "SPIN_ENV_CACHE"),
    ],
)
def test_code_is_kept_in_the_documented_place(names, folder, tmp_path, monkeypatch):
    for name in names:
        monkeypatch.setenv(name, str(tmp_path / name))
    cache.store("key", b"code")
    assert cache.load("key") == b"code" and len(list((tmp_path / folder).iterdir())) == 1


def test_with_no_home_nothing_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "getuid", lambda: 2**31 - 7)  # as a container runs a user whom it does not know
    cache.store("key", b"code")
    assert cache.load("key") is None and not list(tmp_path.iterdir())
