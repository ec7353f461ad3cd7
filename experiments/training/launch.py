"""From a request to a finished run."""

from spin_env.core.errors import SpinError, require
from spin_env.core.game import Game
from spin_env.experiments.training.plan import Plan, Progress, Request, continued, new_plan
from spin_env.experiments.training.playouts import check_offered
from spin_env.experiments.training.run_folder import RunFolder
from spin_env.games import make_game


def launch(asked: Request) -> tuple[Game, Plan, Progress] | None:
    """Start or resume the run, and finish it. Only the first process gets a result."""
    for module in ("tensorboard", "matplotlib"):
        require(module, "train")
    require("torch", "train").set_num_threads(1)  # more threads are slower on busy cores
    from spin_env.experiments.training.loop import spend_budget
    from spin_env.experiments.training.ranks import Ranks, choose_device

    ranks, folder = Ranks(choose_device(asked.device)), RunFolder(asked.out)

    def open_run() -> Plan:
        plan = continued(folder.reopen(), asked) if asked.resume else new_plan(asked)
        if plan.algo == "sb3" and (asked.settings or plan.start_from or plan.opponents or ranks.count > 1):
            raise SpinError("settings, a starting network, opponents and torchrun are for league, not sb3")
        if plan.algo == "sb3":
            require("sb3_contrib", "train")
        if plan.settings.get("playouts"):
            check_offered(make_game(plan.game))
        if not asked.resume:
            folder.claim(plan, asked.overwrite)
        folder.write_plan(plan)
        return plan

    try:
        plan = ranks.from_leader(open_run)
        game = make_game(plan.game, **plan.options)
        if plan.algo == "sb3":
            from spin_env.experiments.training.sb3_trainer import Sb3Trainer as Trainer
        else:
            from spin_env.experiments.training.league_trainer import LeagueTrainer as Trainer  # type: ignore[assignment]
        progress = spend_budget(Trainer(asked.out, plan, game, ranks), asked.out, plan, game, ranks)
    finally:
        folder.release()
        ranks.close()
    return (game, plan, progress) if ranks.leads else None
