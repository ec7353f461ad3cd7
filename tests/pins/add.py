"""Pin a new id, agent, network or ladder: `python -m tests.pins.add`.

It adds what has no pin and never replaces one. A pin that fails means that something released has changed:
take the change back, or release it under a new version.

New agents, networks and ladders are found. A new id needs a place in `stored.GAMES`, and its cases in
`test_rules.OPTIONS` and `test_agents.DEALS`.
"""

import json

from tests.pins import stored, test_agents, test_card_arrays, test_rules


def add_missing(topic, makers):
    pins = stored.read(topic)
    for name, make in makers.items():
        if name not in pins:
            pins[name] = make()
            lines = ",\n".join(f" {json.dumps(key)}: {json.dumps(pin)}" for key, pin in pins.items())
            (stored.FOLDER / f"{topic}.json").write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")
            print(f"pinned in {topic}.json: {name}")


if __name__ == "__main__":
    for topic, makers in (test_rules.MAKERS | test_agents.MAKERS | test_card_arrays.MAKERS).items():
        add_missing(topic, makers)
