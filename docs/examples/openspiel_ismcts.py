"""OpenSpiel's information-set MCTS plays the duel: first inside OpenSpiel, then as one of our agents.

python docs/examples/openspiel_ismcts.py
"""

import argparse

import numpy as np
import pyspiel
from open_spiel.python.algorithms import ismcts, mcts

import spin_env
import spin_env.openspiel  # registers spin_duel and spin_til_dawn

parser = argparse.ArgumentParser(formatter_class=argparse.ArgumentDefaultsHelpFormatter)
parser.add_argument("--simulations", type=int, default=50, help="for each move")
parser.add_argument("--games", type=int, default=10, help="against the random agent")
parser.add_argument("--curfew", type=int, default=30, help="a short night keeps random playouts short")
args = parser.parse_args()

game = pyspiel.load_game("spin_duel", {"curfew": args.curfew})
chance = np.random.RandomState(0)
bot = ismcts.ISMCTSBot(
    game,
    mcts.RandomRolloutEvaluator(random_state=chance),
    uct_c=1.0,
    max_simulations=args.simulations,
    random_state=chance,
    final_policy_type=ismcts.ISMCTSFinalPolicyType.NORMALIZED_VISITED_COUNT,
)
bot.set_resampler(lambda state, player: state.resample_from_infostate(player, chance.uniform))

# Our heuristic opens a game inside OpenSpiel, and the bot searches the position that it reaches.
state, heuristic = game.new_initial_state(), spin_env.agents.load("heuristic")
while state.is_chance_node():
    state.apply_action(chance.choice(state.legal_actions()))
for _ in range(12):
    state.apply_action(heuristic.act(state.view()))
print(state.observation_string())
for action, share in sorted(bot.get_policy(state), key=lambda pair: -pair[1])[:5]:
    print(f"{share:4.0%} of visits: {state.action_to_string(action)}")


def policy(view):
    """The bot as one of our agents: the move that it visits most."""
    return max(bot.get_policy(game.state_from_view(view)), key=lambda pair: pair[1])[0]


result = spin_env.match(policy, "random", games=args.games, curfew=args.curfew)
forfeits = result.to_dict()["forfeits"]["a"]
print(f"finished {args.games} games with {forfeits} forfeits: {result.score:.3f} against random")
