"""Every way in which a kernel can depend on other code must reach its fingerprint."""

import sys

import pytest

from spin_env.core.compiler.fingerprint import fingerprint

HEAD = "import numpy as np\nfrom spin_env.core.kernel import kernel\n"
CALLEE = "@kernel\ndef inner(): return {}"
# A module with a number in it, and a module whose kernel `outer` depends on that number.
WAYS = {
    "a callee": ("part", CALLEE, "from probe.part import inner\n@kernel\ndef outer(): return inner()"),
    "a digit in a name": ("v2", CALLEE, "from probe import v2\n@kernel\ndef outer(): return v2.inner()"),
    "a package's own file": ("__init__", CALLEE, "from . import inner\n@kernel\ndef outer(): return inner()"),
    "a dotted name": ("part", "N = {}", "import probe.part\n@kernel\ndef outer(): return probe.part.N"),
    "a long table": (
        "part",
        "T = np.zeros(5000); T[2500] = {}",
        "from probe.part import T\n@kernel\ndef outer(i): return T[i]",
    ),
    "a tuple": ("part", "T = (0, ({},))", "from probe.part import T\n@kernel\ndef outer(): return T[1][0]"),
    "a default": ("part", "N = {}", "from probe.part import N\n@kernel\ndef outer(n=N): return n"),
    "a closure": (
        "part",
        CALLEE,
        "from probe import part\ndef bind(f): return kernel(lambda: f())\nouter = bind(part.inner)",
    ),
}


def fingerprint_of(folder, monkeypatch, files):
    (folder / "probe").mkdir(parents=True)
    for name, source in {"__init__": "", **files}.items():
        (folder / "probe" / f"{name}.py").write_text(HEAD + source)
    monkeypatch.syspath_prepend(folder)
    try:
        return fingerprint(__import__("probe.caller").caller.outer)
    finally:
        for name in [name for name in sys.modules if name.split(".")[0] == "probe"]:
            del sys.modules[name]


@pytest.mark.parametrize("way", WAYS)
def test_a_change_reaches_the_fingerprint_and_a_comment_or_a_new_folder_does_not(way, tmp_path, monkeypatch):
    module, source, caller = WAYS[way]
    first, moved, changed = (
        fingerprint_of(tmp_path / str(i), monkeypatch, {module: text, "caller": caller})
        for i, text in enumerate([source.format(1), "# moved\n" + source.format(1), source.format(2)])
    )
    assert first == moved != changed
