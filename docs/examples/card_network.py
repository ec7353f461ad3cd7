"""A network that reads the cards' rules: trained on invented sets, and played on sets that it never met."""

import argparse
from pathlib import Path

import torch
from torch import nn

import spin_env


class CardNetwork(nn.Module):
    """Each zone is the sum of its cards. Each legal action is scored from its card, form and effects."""

    def __init__(self, sizes, card=32, width=128, move=48):
        super().__init__()
        self.card = nn.Sequential(nn.Linear(sizes.rules, width), nn.ReLU(), nn.Linear(width, card))
        first = nn.Linear(sizes.table + sizes.zones * card, width)
        self.body = nn.Sequential(first, nn.LayerNorm(width), nn.ReLU(), nn.Linear(width, width), nn.ReLU())
        self.form, self.mood = nn.Embedding(sizes.forms, move), nn.Linear(width, move)
        self.move, self.score = nn.Linear(card + sizes.zones + sizes.effects, move), nn.Linear(move, 1)
        self.value = nn.Linear(width, sizes.seats)

    def forward(self, cards, masks):
        meanings = self.card(cards.set_rules).index_select(0, cards.sets)  # each set is read once
        hidden = self.body(torch.cat([cards.table, (cards.zones.mT @ meanings).flatten(1)], 1))
        game, action = masks.nonzero(as_tuple=True)
        named = cards.action_cards[game, action]
        card = torch.cat([meanings[game, named], cards.zones[game, named]], 1) * (named >= 0)[:, None]
        moves = self.move(torch.cat([card, cards.action_effects[game, action]], 1))
        moves = moves + self.form(cards.action_forms[game, action]) + self.mood(hidden).index_select(0, game)
        logits = hidden.new_zeros(masks.shape).index_put((game, action), self.score(moves.relu())[:, 0])
        return logits, self.value(hidden)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", default="runs/card-network")
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--games", type=int, default=1000)
    args = parser.parse_args()

    agent = spin_env.train(args.out, network=CardNetwork, inputs="cards", invented=1.0, minutes=args.minutes)
    print(spin_env.match(agent, "heuristic", args.games, cards=spin_env.invent(7), crates="cyan"))
    expansion = Path(__file__).with_name("expansion")
    afterhours = {"cards": expansion / "cards.toml", "crates": expansion / "afterhours.txt"}
    print(spin_env.match(agent, "heuristic", args.games, **afterhours))
