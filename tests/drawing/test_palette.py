from spin_env.drawing.palette import HUES, stylesheet
from spin_env.games.duel.cards.vocabulary import COLORS


def test_the_stylesheet_has_every_card_color_as_the_pictures_draw_it():
    assert tuple(HUES) == COLORS
    assert "--scarlet: #ff4e3e;" in stylesheet() and "--night: #0c0b16;" in stylesheet()
