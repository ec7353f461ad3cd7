"""From a request to a run, which is loaded and checked before its folder is touched."""

import dataclasses

from spin_env import agents
from spin_env.adapters.inputs import reads_cards
from spin_env.agents import Agent
from spin_env.agents.networks.card_network import user_network
from spin_env.agents.networks.checkpoint import PLAIN_INPUTS, Checkpoint
from spin_env.agents.networks.growth import grow, new_network, softened
from spin_env.agents.networks.perceptron import Sizes
from spin_env.agents.networks.user_network_agent import UserNetworkAgent
from spin_env.core.errors import need
from spin_env.core.game import Game
from spin_env.experiments.training.cast import load_opponents, load_start, stored_name
from spin_env.experiments.training.config import RunConfig
from spin_env.experiments.training.configure import configure, defaults
from spin_env.experiments.training.learner_state import LearnerState
from spin_env.experiments.training.request import Request, spec_of
from spin_env.experiments.training.run import Run
from spin_env.experiments.training.run_files import TRAINER
from spin_env.files.writing import newest
from spin_env.games import make_game

SCRIPTED_OPPONENTS = ("random-v0", "heuristic-v0")  # never `ismcts`, which stays a fair test


def prepare(asked: Request, stored: RunConfig | None, on_gpu: bool) -> Run:
    """`stored` is the configuration of the run to resume."""
    wanted = _game_for(asked, stored)
    game = make_game(stored.game, **stored.options) if stored else wanted
    saved = newest(asked.folder / TRAINER)
    state = LearnerState.load(saved) if stored and saved.exists() else None

    origin, start = asked.start_from, None
    name = None if origin is None else spec_of(origin)
    if stored:
        name = stored.start_from if origin is None else stored_name(origin, [stored.start_from]) or name
        origin = origin if isinstance(origin, Agent) else name
    # A run that has saved needs its start no more, unless that brings a user's network.
    if origin is not None and (not state or isinstance(origin, Agent)):
        agent = load_start(origin, game, asked)
        start, name = agent.checkpoint, name if stored else agent.name
        if isinstance(agent, UserNetworkAgent):
            asked = dataclasses.replace(asked, network=asked.network or agent.make)

    asked = dataclasses.replace(asked, inputs=_inputs_for(asked, game, stored, start))
    cast = load_opponents(asked, game, stored)
    config = configure(stored or defaults(asked, game, start, on_gpu), asked, wanted, name, cast, on_gpu)
    if config.algo == "league":
        state = _learner_state(config, asked, game, start, state)
    scripted = [] if config.target else [agents.load(spec, game) for spec in SCRIPTED_OPPONENTS]
    return Run(asked.folder, config, game, [*scripted, *cast], asked.network, state, asked.mix)


def _game_for(asked: Request, stored: RunConfig | None) -> Game:
    """Unless a game is named, a loaded agent brings its own. Only a target brings its crates."""
    if stored and not isinstance(asked.game, Game) and make_game(asked.game or stored.game).id == stored.game:
        return make_game(stored.game, **{**stored.options, **asked.options})
    known = next((each.game for each in (asked.target, asked.start_from) if isinstance(each, Agent)), None)
    if asked.game or known is None:
        return make_game(asked.game or "duel", **asked.options)
    options = {key: value for key, value in known.options.items() if key != "crates" or asked.target}
    return make_game(known.id, **{**options, **asked.options})


def _inputs_for(asked: Request, game: Game, stored: RunConfig | None, start: Checkpoint | None) -> str:
    """The version of what a user's network reads. An earlier run's need not be given again."""
    inherited = start.inputs if start and start.architecture == "user" else None
    if asked.inputs is None:
        return stored.inputs if stored else inherited or PLAIN_INPUTS
    inputs = game.card_reader.version if reads_cards(asked.inputs, game) else PLAIN_INPUTS
    need(inherited in (None, inputs), f"the starting network reads {inherited} inputs; leave inputs out")
    return inputs


def _learner_state(
    config: RunConfig, asked: Request, game: Game, start: Checkpoint | None, saved: LearnerState | None
) -> LearnerState:
    if asked.network:
        network = user_network(asked.network, game, config.inputs, config.seed)
        network.check_learning()
        if earlier := saved or start:
            network.load(earlier.weights, config.start_from or str(asked.folder))
        return saved or LearnerState(network.weights(), network.weights(), network.inputs)
    if saved:
        return saved
    sizes = Sizes(**config.settings.model_dump(include={*Sizes._fields}))
    if start:
        first = grow(softened(start, game, config.settings.soften), game, sizes, config.seed)
    else:
        first = new_network(game, sizes, config.seed)
    return LearnerState(first.weights, first.weights, first.inputs)
