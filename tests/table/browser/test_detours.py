"""Off the straight path: second thoughts, second tabs, second files and lost answers."""

import pytest

from spin_env.games import make_game
from spin_env.replays.replay import Replay
from tests.table.browser.driving import (
    PHONE,
    api,
    expect,
    in_view,
    look,
    piece,
    serve,
    settle,
    start,
    visit,
)

pytestmark = pytest.mark.slow
RED = "rgb(255, 143, 156)"


def start_first(page):
    page.get_by_label("You move").select_option("0")
    return start(page)


def concede(page):
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Concede").click()
    page.wait_for_selector('#room[data-turn="over"]')


def test_playing_on_in_the_other_seat_and_coming_back(chromium, table):
    with visit(chromium, table) as page:
        game, opened = start_first(page), []
        expect(page.locator("#far h2")).to_have_text("300 Elo")
        page.click('[data-action="done"]')
        settle(page, game["step"])
        concede(page)
        expect(page.locator(".ending h2")).to_have_css("color", RED)
        page.get_by_role("link", name="Review the game").click()
        expect(page.locator(".play-on")).to_have_text("Play on as DJ You")
        page.keyboard.press("ArrowRight")
        page.get_by_role("button", name="Play on as 300 Elo").wait_for()
        page.keyboard.press("ArrowRight")
        page.wait_for_selector('#room[data-step="2"]')
        page.get_by_label("Play on against").select_option(label="saboteur")
        look(page, "play-on")
        review = page.url

        page.on("request", lambda sent: sent.url.endswith("/play-on") and opened.append(sent))
        page.get_by_role("button", name="Play on as 300 Elo").dblclick()
        assert settle(page)["people"] == [1] and len(opened) == 1
        assert page.locator(".plate h2").all_inner_texts() == ["saboteur", "DJ You"]
        assert page.locator("#log .who").all_inner_texts() == ["300 Elo", "DJ You"]
        expect(page.locator("#log .note")).to_contain_text(
            "by saboteur and DJ You, in place of DJ You and 300 Elo"
        )
        look(page, "played-on")

        page.go_back()
        page.get_by_role("link", name="New game").click()
        start(page)
        page.go_back()
        page.go_back()
        expect(page.locator(".status")).to_contain_text("Move 2 of")
        assert page.url == review


def test_a_stale_hint_catches_up_and_a_move_whose_answer_was_lost_is_made_once(chromium, table):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    with visit(chromium, table) as page:
        game = start_first(page)
        page.request.post(api(page, "/move"), data={"step": 0, "action": "pick clap"})
        page.get_by_role("button", name="Hint").click()
        game = settle(page, game["step"])
        expect(page.locator("#error")).to_have_text("The game had moved on. This is how it stands now.")
        page.get_by_role("button", name="Hint").click()
        expect(page.locator("#inspector:has(.chance) .move .entry").first).to_be_visible()
        assert page.text_content("#error") == ""
        look(page, "opening-hint")
        page.keyboard.press("Escape")

        page.route("**/move", lose_the_answer, times=1)
        page.click('[data-action="done"]')
        expect(page.locator("#error")).to_contain_text("does not answer")
        page.click('[data-action="done"]')
        settle(page, game["step"])
        assert page.text_content("#error") == ""
        assert page.locator("#log .told.seat-0").count() == 2


def test_two_files_of_one_name_are_two_crates_and_a_faulty_one_starts_nothing(chromium, table):
    def load(whose, text):
        file = {"name": "crate.txt", "mimeType": "text/plain", "buffer": text.encode()}
        page.get_by_label(f"{whose} crate, from a file").set_input_files(file)

    with visit(chromium, table, PHONE) as page:
        load("Your", "4 Clap")
        expect(page.get_by_label("Your crate, its cards")).to_contain_text("Clap")
        load("Opponent's", "7 E-Ride")
        expect(page.get_by_label("Opponent's crate", exact=True)).to_have_value("crate.txt (2)")
        load("Your", "4 Clop")
        page.click("#start")
        expect(page.locator("#lobby-note")).to_contain_text("Your crate did not load")
        assert in_view(page, ".fault:not(:empty)")
        look(page, "crate-not-loaded")
        page.get_by_label("Your crate", exact=True).select_option("crate.txt")
        expect(page.locator("#lobby-note")).to_have_text("")
        page.reload()
        start_first(page)
        crates = page.request.get(api(page, "/about")).json()["crates"]
        assert {crate["name"]: crate["cards"] for crate in crates} == {
            "crate.txt": {"clap": 4},
            "crate.txt (2)": {"e-ride": 7},
        }


def test_on_a_short_laptop_a_costly_pick_shows_both_cards_and_a_losing_move_is_red(chromium, tmp_path):
    game = make_game("duel", crates={"focal-loop": 9, "clap": 1, "trance-kick": 1}, start_die=6)
    moves = ["pick clap", "done", "done"]
    while True:  # the first DJ makes the mix ever louder, until one turn of patience is left
        replay = Replay.record(game, 0, [*map(game.action_index, moves)], ["first", "second"])
        if [*replay.frames()][-1].position["spoiled"] == 4:
            break
        moves += ["fly tail", "tempo 1 6", "tempo 1 6", "tempo 1 6"]
    replay.save(tmp_path / "night.json")

    def with_a_costly_pick(route):
        """A full list of verdicts, made from the table's own offers, whatever the judge thinks of them."""
        judged = route.fetch().json()
        played, best = (offers[f"pick {card}"] | {"standing": 0} for card in ("clap", "trance-kick"))
        mistake = {"number": 1, "seat": 0, "grade": "mistake", "fault": "", "played": played, "best": best}
        route.fulfill(json=judged | {"mistakes": [mistake] * 6})

    with (
        serve("replay", tmp_path / "night.json", "--browser") as address,
        visit(chromium, address, (1366, 625)) as page,
    ):
        page.get_by_role("button", name="Play on as first").click()
        offers = {offer["action"]: offer for offer in settle(page)["offers"]}
        page.route("**/review", with_a_costly_pick)
        page.go_back()
        page.locator("button.mistake").last.click()
        expect(page.locator(".verdict .entry .title")).to_contain_text(["Clap", "Trance Kick"])
        look(page, "costly-pick")
        assert in_view(page, ".verdict h2, .option, .option .entry, .transport")

        page.keyboard.press("End")
        page.wait_for_selector(f'#room[data-step="{len(moves)}"]')
        page.get_by_role("button", name="Play on as first").click()
        settle(page)
        piece(page, "crate:0").click()
        warning = page.locator('[data-action="fly tail"] b.alerts')
        expect(warning).to_contain_text("the game")
        expect(warning).to_have_css("color", RED)
        warning.scroll_into_view_if_needed()
        look(page, "losing-fly")
