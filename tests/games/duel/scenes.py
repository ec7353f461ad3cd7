"""Setting up a duel position and playing from it, in few words."""

import spin_env

FILLER = ["bass-loop"] * 8


def mine(card, **fields):
    return {"card": card, "owner": 0, **fields}


def theirs(card, **fields):
    return {"card": card, "owner": 1, **fields}


class Scene:
    """player_0 to move with two full dice. `in_play` takes ids, which are player_0's, or entries."""

    def __init__(self, *in_play, me=None, them=None, options=None, seed=0, **position):
        self.env = spin_env.env(**(options or {}))
        position = {
            "djs": [{"dice": [6, 6], **(me or {})}, {"dice": [6, 6], **(them or {})}],
            "in_play": [mine(entry) if isinstance(entry, str) else entry for entry in in_play],
            **position,
        }
        self.env.reset(seed=seed, options={"position": position})

    def play(self, *names):
        for name in names:
            self.env.step(self.env.action_index(name))
        return self

    def pass_turns(self, count):
        return self.play(*["tempo 1 6"] * count)

    @property
    def legal(self):
        return {self.env.action_name(action) for action in self.env.stack.legal_actions(0)}

    @property
    def position(self):
        return self.env.position()

    @property
    def me(self):
        return self.position["djs"][0]

    @property
    def them(self):
        return self.position["djs"][1]

    @property
    def in_play(self):
        return [entry["card"] for entry in self.position["in_play"]]

    @property
    def spectrum(self):
        return self.env.spectrum().tolist()

    @property
    def scores(self):
        return self.env.scores().tolist()

    @property
    def outcome(self):
        return self.position["ending"], self.position["rewards"]

    def colors(self, card, seat=0):
        from spin_env.games.duel.display.board import board

        playlist = board(self.env.game, self.env.stack.states, seat).djs[seat].playlist
        return next(set(played.colors) for played in playlist if played.card.id == card)

    def cost(self, name):
        """Play an action, and return the seconds that it took."""
        before = self.position["night_clock"]
        return self.play(name).position["night_clock"] - before


# A full mix at volume 10 in which nobody scores, and the same one step quieter.
BANDS = ["bass-loop", "tenor-loop", "alto-loop", "soprano-loop"]
AT_NINE = [*BANDS, "focal-loop", "focal-loop", "focal-loop"]
AT_TEN = [*AT_NINE, "background-loop"]
