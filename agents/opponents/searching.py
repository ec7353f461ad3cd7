"""A network that searches."""

from spin_env.agents.agent import Decision
from spin_env.agents.networks.checkpoint import Checkpoint
from spin_env.agents.networks.forward import empty_activations, forward
from spin_env.agents.opponents.styles import Style, StyledAgent
from spin_env.agents.search.guided import guided_visits
from spin_env.agents.search.model import make_model
from spin_env.agents.search.race_search import race_weights
from spin_env.agents.search.rollouts import rollout_weights
from spin_env.agents.search.searching_agent import SearchingAgent
from spin_env.agents.tactics import tactics_for
from spin_env.core.game import Game
from spin_env.core.records import Floats, Ints
from spin_env.core.view import Views

# As checkpoints name them.
SEARCHES = {"tree": guided_visits, "rollouts": rollout_weights, "race": race_weights}


class GuidedAgent(SearchingAgent, StyledAgent):
    """A style leans its priors. With a temperature, it draws its move by the visits."""

    def __init__(
        self, name: str, game: Game, seed: int, checkpoint: Checkpoint, style: Style, sims: int, draws: bool
    ) -> None:
        super().__init__(name, game, seed, checkpoint, style)
        self.sims, self.counts_visits = sims, checkpoint.search == "tree"
        self.temperature = checkpoint.temperature if draws else 0.0

    def visits(self, views: Views, seeds: Ints) -> Floats:
        net, tactics = self.network_for(views.game), tactics_for(views.game, self.checkpoint.inputs)
        model = make_model(net, empty_activations(net), self.leanings_for(views.game), views.game, tactics)
        return SEARCHES[self.checkpoint.search](forward, model, tactics, views, seeds, self.sims)

    def decide(self, views: Views, seeds: Ints) -> Decision:
        return super().decide(views, seeds)._replace(values=self.values(views))
