import pytest

from spin_env.replays.players import short_name


@pytest.mark.parametrize(
    ("player", "name"),
    [
        ("champion-v1:elo=650", "650 Elo"),
        ("champion-v1:style=saboteur", "saboteur"),
        ("champion-v1:elo=675,style=saboteur", "saboteur, 675 Elo"),
        ("champion-v1", "champion-v1"),
        ("champion-v1:elo=650,temperature=0", "champion-v1:elo=650,temperature=0"),
        ("runs/mine:style=saboteur", "runs/mine:style=saboteur"),
    ],
)
def test_only_the_champions_strengths_and_styles_get_a_short_name(player, name):
    assert short_name(player) == name
