"""A stand-in for the page, which talks to the table's app without a socket."""

import json
import random

from fastapi.testclient import TestClient

from spin_env.games import make_game
from spin_env.table.server.app import table_app
from spin_env.table.server.lobby import Lobby
from spin_env.table.server.roster import Roster

SEED = 7_413_904_551_268_337


class Visitor:
    def __init__(self, game=None, given=(), seed=SEED, **options):
        """The default game is a short one."""
        self.lobby = Lobby(Roster(game or make_game("duel", curfew=8), given), seed=seed, **options)
        self.client = TestClient(table_app(self.lobby, "127.0.0.1"), base_url="http://127.0.0.1:8000")

    def __enter__(self):
        self.client.__enter__()
        return self

    def __exit__(self, *error):
        self.client.__exit__(*error)

    def open(self, *agents, seat=0, **fields):
        asked = {"agents": list(agents or ["random-v0"]), "seat": seat, **fields}
        return self.enter("/api/games", **asked)

    def seat(self, *players, **fields):
        """Start Spin til Dawn, with `None` for a person."""
        return self.enter("/api/games", game="til_dawn", agents=players, **fields)

    def enter(self, route, **asked):
        self.id = self.client.post(route, json=asked).raise_for_status().json()["id"]
        self.path = f"/api/games/{self.id}"
        self.live = self.lobby.find(self.id)
        self.game = self.look()
        return self

    def look(self):
        return self.client.get(self.path).raise_for_status().json()

    def post(self, verb, **fields):
        return self.client.post(f"{self.path}/{verb}", json={"step": self.game["step"], **fields})

    def do(self, verb, **fields):
        self.game = self.post(verb, **fields).raise_for_status().json()
        return self.game

    def legal(self):
        return [one["action"] for one in self.game["offers"] if one["why"] is None and not one["picks"]]

    def play_on(self, seed=0):
        """Make random moves to the end, pausing after each. Every verb is as likely as any other."""
        chooser = random.Random(seed)
        while not self.game["board"]["ending"]:
            if self.game["turn"] == "passing":
                yield self.do("secret", shown=True)
            elif legal := self.legal():
                verb = chooser.choice(sorted({name.split()[0] for name in legal}))
                yield self.do("move", action=chooser.choice([n for n in legal if n.split()[0] == verb]))
            else:
                yield self.do("advance")

    def finish(self, seed=0):
        return list(self.play_on(seed))[-1]

    def replay(self):
        return json.loads(self.client.get(f"{self.path}/download").raise_for_status().text)
