"""A set network that reads the cards: trained on invented sets, and rated on sets that it never met."""

import torch
from torch import nn

import spin_env


class CardNetwork(nn.Module):
    def __init__(self, sizes, card=8, width=96, move=24):
        super().__init__()
        self.card = nn.Sequential(nn.Linear(sizes.rules, 32), nn.ReLU(), nn.Linear(32, card))
        first = nn.Linear(sizes.table + sizes.zones * card, width)
        self.body = nn.Sequential(first, nn.LayerNorm(width), nn.ReLU(), nn.Linear(width, width), nn.ReLU())
        self.move, self.forms = nn.Linear(card + sizes.effects, move), nn.Embedding(sizes.forms, move)
        self.wish, self.value = nn.Linear(width, move), nn.Linear(width, sizes.seats)
        nn.init.zeros_(self.forms.weight)

    def forward(self, cards, masks):
        meanings = self.card(cards.set_rules).index_select(0, cards.sets)  # each set is read only once
        piles = cards.zones.mT @ meanings / (2 + cards.zones.sum(1))[..., None]  # each zone's mean card
        hidden = self.body(torch.cat([cards.table, piles.flatten(1)], 1))
        game, action = masks.nonzero(as_tuple=True)  # only the legal moves are scored
        named, forms = cards.action_cards[game, action], cards.action_forms[game, action]
        card = meanings[game, named] * (named >= 0)[:, None]
        moves = self.move(torch.cat([card, 3 * cards.action_effects[game, action]], 1)) + self.forms(forms)
        scores = (moves.relu() * self.wish(hidden).index_select(0, game)).sum(1)
        return hidden.new_zeros(masks.shape).index_put((game, action), scores), self.value(hidden)


SETTINGS = {"network": CardNetwork, "inputs": "cards", "invented": 1.0, "self_play": 1.0, "snapshots": 0}
SETTINGS |= {"envs": 256, "minibatches": 16, "optimizer": "soap", "learning_rate": 0.0018}
SETTINGS |= {"entropy": 0.035, "final_entropy": 0.015, "gae_lambda": 0.85, "evaluations": 5}

if __name__ == "__main__":
    agent = spin_env.train("runs/card-network", minutes=20, **SETTINGS)
    print(spin_env.rate(agent, ladder="duel-unseen-v0"))
