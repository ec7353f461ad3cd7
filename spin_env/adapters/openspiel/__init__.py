"""The games as OpenSpiel games."""

from spin_env.adapters.openspiel.games import register_games

register_games()  # here, since unpickling a state imports this package and then loads its game by name
