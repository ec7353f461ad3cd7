"""The guided game, the lobby and the review, in each browser, on a desktop and on a phone."""

import re

import pytest

from spin_env.games.duel.teaching.lesson import CHAPTERS, STEPS
from tests.table.blunder import game_with_a_blunder
from tests.table.browser.driving import (
    DESKTOP,
    MARKUP,
    PHONE,
    api,
    expect,
    in_view,
    look,
    meters,
    open_drawer,
    piece,
    serve,
    settle,
    start,
    visit,
)

NAME = f"{MARKUP}.txt"
pytestmark = [pytest.mark.slow, pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["1280", "390"])]


def test_the_guided_game(browser, table, size):
    with visit(browser, table, size) as page:
        expect(page.locator("#start-lesson.primary")).to_be_focused()
        page.click("#start-lesson")
        game = settle(page)
        for number, step in enumerate(STEPS, 1):
            expect(page.locator("#coach")).to_have_text(CHAPTERS[step.chapter] + step.text)
            if game["board"]["phase"] == "main":
                assert in_view(page, "#coach, .piece.wanted, .gauges")
                look(page, f"lesson-{number:02}")
                if step.action == "fade head":
                    piece(page, "score:0").click()
                    expect(page.locator(".parts tbody")).to_have_text(re.compile("Hypnotic Stab.*10$"))
                    expect(page.locator("#inspector")).to_contain_text("each card loses 2 VP")
                    look(page, "score")
                    page.click(".close")
                page.locator(".piece.wanted").first.click()
            look(page, f"lesson-{number:02}-move")
            assert in_view(page, "#coach, .move.wanted, .gauges")
            assert page.locator(".move:not([aria-disabled])").count() == 1
            page.click(".move.wanted")
            game = settle(page, game["step"])
        expect(page.locator(".ending h2")).to_have_text("You win!4 to 0")
        expect(page.locator(".ending")).to_contain_text("VP and coins both count")
        assert page.locator(".badge").all_text_contents() == ["1 VP", "1 VP2¢"]
        look(page, "lesson-end")

        page.get_by_role("link", name="Play a real game").click()
        expect(page.locator("#start")).to_be_focused()


def test_the_lobby(browser, table, size, tmp_path):
    def load(text):
        (tmp_path / NAME).write_text(text)
        page.get_by_label("Your crate, from a file").set_input_files(tmp_path / NAME)

    def choices():
        return [
            page.locator(".opponent:has(:checked)").inner_text(),
            page.inner_text("#crates .about >> nth=0"),
            *(one.input_value() for one in page.locator("#lobby select").all()),
        ]

    with visit(browser, table, size) as page:
        expect(page.locator(".opponent:has(:checked) .elo")).to_have_text("300 Elo")
        assert in_view(page, "#start-lesson, #start")
        look(page, "lobby")
        ratings = [int(text.split()[0]) for text in page.locator(".ladder .elo").all_inner_texts() if text]
        assert ratings == sorted(ratings) and page.locator(".styles .opponent").count() >= 4
        page.locator(".styles .opponent").first.click()
        page.get_by_role("slider", name="Strength").press("ArrowRight")
        expect(page.locator(".opponent:has(:checked) .elo")).to_have_text("350 Elo")

        page.get_by_label("Opponent's crate", exact=True).select_option("warehouse")
        expect(page.get_by_label("Opponent's crate, its cards")).to_contain_text(
            "3 \N{MULTIPLICATION SIGN} Techno Kick"
        )
        load("2 Clap\n1 Neon Hok\n")
        expect(page.locator(".fault").first).to_contain_text(f"{NAME}, line 2: unknown card 'Neon Hok'")
        assert page.locator('img[src="x"]').count() == 0
        page.locator(".fault").first.scroll_into_view_if_needed()
        look(page, "lobby-fault")
        load("4 Clap\n3 Neon Hook\n")
        expect(page.get_by_label("Your crate, its cards")).to_contain_text(
            "3 \N{MULTIPLICATION SIGN} Neon Hook"
        )
        page.get_by_label("You move").select_option("1")
        page.locator("summary", has_text="Neon Hook").click()
        expect(page.locator("details[open]")).to_contain_text("2 VP while it is")
        look(page, "lobby-crates")

        chosen = choices()
        page.keyboard.press("Escape")
        page.keyboard.press("Escape")
        assert in_view(page, "#start")
        page.reload()
        expect(page.locator("#start")).to_be_visible()
        assert choices() == chosen

        game = start(page)
        assert game["players"][0].endswith(":elo=350") and game["players"][1] == "person"
        assert page.locator(".pile small").all_inner_texts() == ["warehouse", NAME]
        assert page.locator("#inspector .move").count() == 2 and page.locator("#inspector .cost").count() == 0
        look(page, "setup")
        page.get_by_role("link", name="New game").click()
        expect(page.locator("#lobby-note")).to_have_text("This ends the game in progress.")
        page.get_by_label("Watch two agents").check()
        look(page, "lobby-watch")
        page.keyboard.press("Escape")
        expect(page.locator("#room")).to_be_visible()
        assert settle(page) == game


@pytest.fixture(scope="module")
def blundered(tmp_path_factory):
    replay, number = game_with_a_blunder()
    replay.save(path := tmp_path_factory.mktemp("review") / "night.json")
    with serve("replay", path, "--browser") as address:
        yield address, replay, number


def test_the_review(browser, blundered, size):
    address, replay, number = blundered
    seat, last = replay.moves[number - 1]["seat"], len(replay.moves)
    with visit(browser, address, size) as page:
        first = page.locator("button.mistake").first
        expect(first).to_contain_text(f"{number}. {replay.players[seat]}")
        expect(page.locator(".reading")).to_contain_text(re.compile(r"Chance to win.*first \d+%"))
        assert len(page.get_attribute(".plot polyline", "points").split()) == last + 1
        assert in_view(page, ".frame, #mistakes li:first-child")
        look(page, "review")

        first.click()
        expect(page.locator(".verdict h2")).to_have_text(f"Move {number}: blunder by {replay.players[seat]}")
        expect(page.locator(".option.best")).to_contain_text(re.compile("100%.*The night closes"))
        expect(page.locator(".option.played")).to_contain_text("Breaks the countdown")
        expect(page.locator("#near h2")).to_have_text(replay.players[seat])
        assert in_view(page, ".verdict h2, .option.best h3")
        look(page, "review-blunder")

        mix, best = meters(page), page.request.get(api(page, "/review")).json()["mistakes"][0]["best"]
        page.get_by_role("button", name=f"Play on as {replay.players[seat]}").click()
        game = settle(page)
        assert (meters(page), game["step"], game["board"]["seat"]) == (mix, number - 1, seat)
        page.get_by_role("button", name="Hint").click()
        expect(page.locator(".chance")).to_contain_text("chance to win")
        look(page, "hint")
        page.click(f'[data-action="{best["action"]}"]')
        expect(page.locator(".ending h2")).to_contain_text("You win!")
        look(page, "ending")

        page.go_back()
        expect(page.locator(".status")).to_have_text(f"Move {number - 1} of {last}")
        open_drawer(page)
        page.get_by_label("Seen by").select_option("-1")
        page.get_by_label("Seen by").press("End")
        expect(page.locator(".status")).to_have_text(f"Move {last} of {last}")
        expect(page.get_by_label("Seen by")).to_have_value("-1")
        page.get_by_label("Pace").press("ArrowLeft")
        expect(page.locator(".status")).to_have_text(f"Move {last - 1} of {last}")
        expect(page.get_by_label("Pace")).to_have_value("instant")
        page.get_by_role("button", name="Last move").click()
        expect(page.get_by_role("button", name="Play on")).to_be_disabled()
        look(page, "review-end")
