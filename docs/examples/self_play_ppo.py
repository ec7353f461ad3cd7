"""Masked self-play PPO on `spin_env.Batch` in one file, in the style of CleanRL. It ends with a rating.

python docs/examples/self_play_ppo.py --minutes 10
python docs/examples/self_play_ppo.py --minutes 10 --device cuda --envs 16384 --width 512
"""

import argparse
import time

import numpy as np
import torch
from torch import nn

import spin_env

parser = argparse.ArgumentParser(formatter_class=argparse.ArgumentDefaultsHelpFormatter)
parser.add_argument("--game", default="duel", help="duel or til_dawn")
parser.add_argument("--device", default="cpu", help="cpu, cuda or auto, for the games and the network")
parser.add_argument("--seed", type=int, default=1, help="fixes the run, if --steps ends it")
parser.add_argument("--minutes", type=float, default=10, help="stop training after this long")
parser.add_argument("--steps", type=float, default=float("inf"), help="or after this many decisions")
parser.add_argument("--opponent", default="heuristic", help="an agent to spar with, and to score against")
parser.add_argument("--sparring", type=float, default=0.5, help="the share of games that are not self-play")
parser.add_argument("--envs", type=int, default=512, help="games played at once")
parser.add_argument("--rollout", type=int, default=32, help="steps of each game between updates")
parser.add_argument("--minibatches", type=int, default=16, help="gradient steps for each rollout")
parser.add_argument("--width", type=int, default=128, help="units in each layer")
parser.add_argument("--learning-rate", type=float, default=2e-3, help="falls in a line to a tenth")
parser.add_argument("--entropy", type=float, default=0.04, help="weight of the bonus; falls likewise")
parser.add_argument("--gae-lambda", type=float, default=0.9, help="nothing is discounted")
parser.add_argument("--clip", type=float, default=0.2, help="PPO's clipping range")
parser.add_argument("--games", type=int, default=1000, help="games behind each score")
parser.add_argument("--save", help="a file for the weights")
args = parser.parse_args()

torch.manual_seed(args.seed)
torch.set_num_threads(1)  # on a busy machine, more threads are far slower for so small a network
options = {"reward": "hope"} if args.game == "til_dawn" else {}  # beginners never raise the palace
batch = spin_env.Batch(args.game, size=args.envs, seed=args.seed, device=args.device, **options)
game, device = batch.game, batch.device.name


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(
            nn.Linear(game.observation_size, args.width),
            nn.ReLU(),
            nn.Linear(args.width, args.width),
            nn.ReLU(),
        )
        self.actor = nn.Linear(args.width, game.action_count)
        self.critic = nn.Linear(args.width, game.seats)
        for layer, gain in (
            (self.body[0], 2),
            (self.body[2], 2**0.5),
            (self.actor, 0.01),
            (self.critic, 0.1),
        ):
            nn.init.orthogonal_(layer.weight, gain)
            nn.init.zeros_(layer.bias)

    def forward(self, observations, masks):
        """The log-probability of each action, and a value for each seat with the mover first."""
        hidden = self.body(observations)
        return self.actor(hidden).masked_fill(masks == 0, -30).log_softmax(1), self.critic(hidden)


network = Network().to(device)
optimizer = torch.optim.Adam(network.parameters(), eps=1e-5, fused=True)


@spin_env.agents.batched
@torch.no_grad()
def policy(views):
    """The network as an agent: its favourite legal action in each of many games."""
    seen, legal = (torch.as_tensor(array, device=device) for array in (views.observations, views.masks))
    return network(seen, legal)[0].masked_fill(legal == 0, -torch.inf).argmax(1).cpu().numpy()


def report(decisions, seed):
    match = spin_env.match(policy, args.opponent, games=args.games, seed=seed, game=args.game, progress=False)
    low, high = match.score_ci
    print(
        f"{decisions:>13,} decisions: {match.score:.3f} against {args.opponent} ({low:.3f} to {high:.3f})",
        flush=True,
    )


def draw(probabilities):
    """Quicker than `multinomial` on a CPU. Whole numbers add up exactly, so a zero is never drawn."""
    totals = (probabilities * 2**30).long().cumsum(1)
    drawn = torch.randint(2**60, (len(totals), 1), device=device) % totals[:, -1:]
    return torch.searchsorted(totals, drawn, right=True)


def buffer(*shape, dtype=torch.float32):
    """One step more than a rollout, for the value of what comes after it."""
    return torch.zeros(args.rollout + 1, args.envs, *shape, dtype=dtype, device=device)


observations, masks = buffer(game.observation_size), buffer(game.action_count, dtype=torch.int8)
movers, actions = buffer(dtype=torch.int64), buffer(1, dtype=torch.int64)
old_log_probabilities, dones = buffer(1), buffer(1)
rewards, values, advantages = buffer(game.seats), buffer(game.seats), buffer(game.seats)
seats = torch.arange(game.seats, device=device)

# In the first games of the batch, the network keeps to one seat and the opponent plays the others.
opponent = spin_env.agents.load(args.opponent, game=game, seed=args.seed)
sparring = np.arange(round(args.sparring * args.envs))
slots = torch.arange(args.envs, device=device)
is_ours = (slots >= len(sparring))[:, None] | (seats == slots[:, None] % game.seats)  # (games, seats)

started, decisions, reports = time.monotonic(), 0, 0
while (spent := max((time.monotonic() - started) / 60 / args.minutes, decisions / args.steps)) < 1:
    if spent >= reports / 5:
        report(decisions, seed=1)
        reports += 1
    decay = 1 - 0.9 * spent
    optimizer.param_groups[0]["lr"] = args.learning_rate * decay

    # Turns do not alternate, so rewards and values are kept by seat.
    with torch.no_grad():
        for t in range(args.rollout + 1):
            batch.observe(out=(observations[t], masks[t], movers[t]))
            log_probabilities, mover_first = network(observations[t], masks[t])
            values[t] = mover_first.gather(1, (seats - movers[t, :, None]) % game.seats)
            if t == args.rollout:
                break
            actions[t] = draw(log_probabilities.exp() * masks[t])
            old_log_probabilities[t] = log_probabilities.gather(1, actions[t])
            if len(sparring):
                theirs = torch.as_tensor(opponent.act_batch(batch.views(sparring)))
                ours = actions[t, : len(sparring), 0]
                ours.copy_(ours.where(is_ours[slots, movers[t]][: len(sparring)], theirs))
            result = batch.step(actions[t, :, 0])
            rewards[t] = torch.as_tensor(result.rewards) / game.reward_unit
            dones[t, :, 0] = torch.as_tensor(result.done)

    for t in reversed(range(args.rollout)):
        ahead = values[t + 1] + args.gae_lambda * advantages[t + 1]
        advantages[t] = rewards[t] + (1 - dones[t]) * ahead - values[t]
    from_mover = (movers[..., None] + seats) % game.seats
    returns = (advantages + values).gather(2, from_mover)
    gains = advantages.gather(2, movers[..., None])
    gains = gains / (gains[:-1].std() + 1e-8)
    own_steps = is_ours[slots, movers[:-1]].flatten().nonzero()[:, 0]

    steps = [
        part.flatten(0, 1) for part in (observations, masks, actions, old_log_probabilities, gains, returns)
    ]
    for rows in own_steps[torch.randperm(len(own_steps), device=device)].chunk(args.minibatches):
        seen, legal, taken, old, gain, target = (part.index_select(0, rows) for part in steps)
        log_probabilities, value = network(seen, legal)
        ratio = (log_probabilities.gather(1, taken) - old).exp()
        policy_loss = -torch.min(ratio * gain, ratio.clamp(1 - args.clip, 1 + args.clip) * gain).mean()
        entropy = -(log_probabilities.exp() * log_probabilities).sum(1).mean()
        loss = policy_loss + (value - target).square().mean() - args.entropy * decay * entropy
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
    decisions += len(own_steps)

report(decisions, seed=2026)
print(f"That took {time.process_time():.0f} seconds of processor time.\n", flush=True)
if args.save:
    torch.save(network.state_dict(), args.save)
rating = spin_env.rate(policy, game=args.game)
print(rating)
