"""With spin-env installed: a short match, a short training run and the table, on any system."""

import re
import subprocess
import sys
import tempfile
import urllib.request

SPIN_ENV = [sys.executable, "-m", "spin_env"]


def run(line: str, folder: str) -> None:
    print(f"spin-env {line}", flush=True)
    subprocess.run([*SPIN_ENV, *line.split()], cwd=folder, check=True)


def visit_table(folder: str) -> None:
    command = [*SPIN_ENV, "play", "--no-browser"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            greeting = server.stdout.readline()
            address = re.search(r"http://127\.0\.0\.1:\S+", greeting)
            assert address, f"the table did not start: {greeting!r}"
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(address[0], timeout=60) as page:
                assert b"<script" in page.read()
            print("The table serves its page.")
        finally:
            server.terminate()


with tempfile.TemporaryDirectory() as folder:
    run("match champion heuristic --games 200 --workers 2", folder)
    run("train --out trained --steps 100000 --workers 2", folder)
    run("match ./trained random --games 200", folder)
    visit_table(folder)
