"""`spin_env.rules_text`."""

import importlib
from typing import Any

from spin_env.core.game import Game
from spin_env.core.view import View
from spin_env.games import make_game


def rules_text(game: str | Game | View = "duel", **options: Any) -> str:
    """The rules of `"duel"` or `"til_dawn"` with these options, short enough for a prompt.

        prompt = f"{spin_env.rules_text(view)}\\n\\n{view.text()}\\n\\nAnswer with one legal move."

    Given a view, they are the rules of its game, with that game's options. The options are those of
    `spin_env.env`. No card is named, since `view.text()` has the rules of those that matter.
    """
    made = make_game(game.views.game if isinstance(game, View) else game, **options)
    return str(importlib.import_module(made.briefing).rules_text(made))
