"""The page in headless Chromium, used as a person would use it."""

import json
import random
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.agents.frontends.page.browser import (
    LAPTOP,
    SETTLED,
    fits,
    forgive,
    stored_save,
    visit,
)
from tests.agents.frontends.page.games import finished, new_game, save_of, wander
from zombi_env import Game, Record
from zombi_env.agents.frontends.page.shown import shown_to
from zombi_env.records.promises import Promises

MARKUP = '<img src=x onerror="alert(1)">&amp;Я{n}'
expect.set_options(timeout=60_000)


def click_on(page, rng, clicks):
    """Click options at random. Gives whether the game is over."""
    for _ in range(clicks):
        page.wait_for_selector(SETTLED)
        if page.locator("#watch-game").count():
            return True
        assert fits(page)
        options = page.locator(".option")
        options.nth(rng.randrange(options.count())).click()
    page.wait_for_selector(SETTLED)
    return False


def open_record(page, data):
    with page.expect_file_chooser() as chooser:
        page.click("#open-record")
    chooser.value.set_files({"name": "game.jsonl", "mimeType": "text/plain", "buffer": data})


def at_question(kind, **options):
    """What to store for a game that waits on this kind of question."""
    game = new_game(**options)
    next(v for v in wander(game) if v.question.type == kind and len(v.legal_moves) > 1)
    return {"save": json.dumps(save_of(game, game.seat))}


def test_a_whole_game_survives_a_reload_and_a_restart(browser, server):
    rng = random.Random(0)
    with visit(browser, server) as page:
        page.fill("[name=name]", MARKUP)
        page.select_option("[name=players]", "6")
        page.click("#house-rules summary")
        page.fill("[name=seed]", "4")
        assert fits(page)
        page.click("#start")
        assert not click_on(page, rng, 6)

        save, house = stored_save(page), page.inner_text("#stage")
        page.reload()
        page.wait_for_selector(SETTLED)
        assert (stored_save(page), page.inner_text("#stage")) == (save, house)

        server.stop()
        try:
            while page.locator("#desk[data-state=asking]").count():
                page.click(".option >> nth=0")
            expect(page.locator("#offline")).to_contain_text("not answering")
        finally:
            server.start()
        page.wait_for_selector(SETTLED)
        expect(page.locator("#offline")).to_be_hidden()
        forgive(page, "net::ERR_")
        after = stored_save(page)["actions"]
        assert after[: len(save["actions"])] == save["actions"] != after

        page.click("#language")
        assert click_on(page, rng, 600)
        assert page.get_attribute("html", "lang") == "ru"
        assert page.text_content(".token.me .name") == MARKUP
        assert MARKUP in page.text_content("#feed")
        assert page.locator("img").count() == 0
        ending = page.text_content(".ending")
        with page.expect_download() as download:
            page.click("#save-record")
        data = Path(download.value.path()).read_bytes()
        record = Record.loads(data.decode())
        result = record.replay().result
        assert record.header.names[4] == MARKUP
        assert sum(map(int, re.findall(r"спаслось: (\d)", ending))) == len(result.evacuated)

        page.click("#new-game")
        open_record(page, data)
        page.wait_for_selector("#eyes")
        page.press("input[type=range]", "End")
        assert page.text_content(".ending") == ending
        assert fits(page)


def test_the_viewer_shows_one_seat_or_every_secret(browser, server):
    record = finished(1).record()
    forecast = next(event for event in record.events if event["type"] == "forecast")
    # The engine would deal this seed otherwise, and the file is as Windows might save it.
    text = record.dumps().replace('"seed": 1', '"seed": 2').replace("\n", "\r\n")
    with visit(browser, server, viewport=LAPTOP) as page:
        open_record(page, b"not a record")
        expect(page.locator("#notice")).to_contain_text("line 1 is not JSON")
        forgive(page, "422")
        open_record(page, b" " * (4 * 2**20 + 1))
        expect(page.locator("#notice")).to_contain_text("4 MB")
        open_record(page, text.encode("utf-16"))
        expect(page.locator("#notice")).to_contain_text("shown as recorded")
        for _ in range(forecast["day"]):
            page.click("#tomorrow")
        secret = page.locator("#mine .secret")
        while not secret.count():
            page.keyboard.press("ArrowRight")
        expect(secret).to_contain_text(f"{forecast['card']} zombie")
        page.select_option("#eyes", str((forecast["seat"] + 1) % 6))
        expect(secret).to_have_count(0)
        expect(page.locator("#feed > li").last).to_contain_text("keeps watch")
        page.select_option("#eyes", str(forecast["seat"]))
        expect(secret).to_have_count(1)
        page.click("#previous")
        expect(secret).to_have_count(0)
        page.click("#play")
        expect(page.locator("#clock")).not_to_contain_text(f"Day {forecast['day']}")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda save: json.dumps(save)[:-9], "may be cut off"),
        (lambda save: json.dumps(save | {"version": 4}), "version 4"),
        (lambda save: json.dumps(save | {"actions": None}), "no list of moves"),
        (lambda save: json.dumps(save | {"actions": [62]}), "action 1 is not legal"),
    ],
)
def test_a_bad_save_is_explained_and_kept(browser, server, damage, message):
    stored = damage(save_of(new_game()))
    with visit(browser, server, {"save": stored}) as page:
        expect(page.locator("#notice")).to_contain_text(message)
        if "legal" in message:
            forgive(page, "422")
        with page.expect_download() as download:
            page.click("[data-action='save.download']")
        assert Path(download.value.path()).read_text() == stored
        assert page.evaluate("localStorage.getItem('zombi.save')") == stored
        expect(page.locator("#setup")).to_contain_text("replaces the saved one")


def test_a_game_goes_on_with_another_bot_and_in_another_tab(browser, server):
    with visit(browser, server, {"save": json.dumps(save_of(new_game(), bot="gone"))}) as page:
        page.click("[data-action='save.rebot']")
        forgive(page, "422")
        page.wait_for_selector(SETTLED)
        other = page.context.new_page()
        other.goto(server.url)
        click_on(other, random.Random(0), 3)
        expect(page.locator("#notice")).to_contain_text("another tab")
        page.click("#resume")
        page.wait_for_selector(SETTLED)
        assert stored_save(page)["bot"] == "novice"
        assert page.inner_text("#stage") == other.inner_text("#stage")


def test_a_deal_is_made_by_keyboard_and_the_bots_can_be_skipped(browser, server):
    stored = at_question("talk", players=16) | {"pace": "slow"}
    with visit(browser, server, stored, reduced_motion="no-preference") as page:
        page.wait_for_selector(SETTLED)
        expect(page.locator("#desk h2")).to_be_focused()
        page.clock.install(time=0)
        page.clock.pause_at(3600)
        first = page.inner_text("#desk")
        for key in "ArrowLeft", "ArrowLeft", "Enter", "Escape":
            page.keyboard.press(key)
        assert page.inner_text("#desk") == first
        for key in ["ArrowLeft", "ArrowLeft", "Enter", *["ArrowRight", "Enter"] * 3]:
            assert page.locator(".option").count() <= 17
            assert fits(page)
            page.keyboard.press(key)
        latest = page.locator("#feed > li").last
        expect(latest).to_contain_class("own")
        expect(latest).not_to_contain_class("deal")
        page.clock.run_for(2000)
        expect(latest).to_contain_class("deal")
        expect(page.locator("#spoken > p").last).to_have_text(latest.text_content())
        page.click("#skip")
        page.wait_for_selector(SETTLED)
        for button, words in ("#open-rules", "The goal"), ("#open-players", "Pledges kept"):
            page.click(button)
            expect(page.get_by_role("dialog")).to_contain_text(words)
            assert fits(page)
            page.keyboard.press("Escape")


def test_on_a_short_screen_the_house_shows_the_room_that_votes(browser, server):
    stored = at_question("vote", players=16)
    with visit(browser, server, stored, viewport={"width": 320, "height": 480}) as page:
        page.wait_for_selector(SETTLED)
        scene, hall = (page.locator(box).bounding_box() for box in ("#scene", "#hall"))
        assert scene["height"] < 200
        assert scene["y"] < hall["y"] + hall["height"] / 2 < scene["y"] + scene["height"]
        assert fits(page)


def test_the_viewer_says_why_and_keeps_its_place(browser, server):
    game = finished(1, max_days=4)
    game.core.histories[0].words[next(iter(talk_moves(game)))] = MARKUP
    record = game.record()
    record.header.model_extra["bots"] = ["mine+bloc", "random"]
    with visit(browser, server, viewport=LAPTOP) as page:
        page.click("#language")
        open_record(page, record.dumps()[:-30].encode())
        expect(page.locator("#notice")).to_contain_text(
            f"Строка {len(record.events) + 1} — не целый"
        )
        forgive(page, "422")
        page.click("#language")
        open_record(page, record.dumps().encode())
        expect(page.locator("#chances polyline")).to_have_count(2)
        expect(page.locator("#notice")).to_be_hidden()
        expect(page.locator("#eyes")).to_contain_text("Red · mine")

        page.select_option("#eyes", "2")
        expect(page.locator(".token.me")).to_have_attribute("data-seat", "2")
        page.focus("#eyes")
        for key in ("ArrowRight", "PageDown", "ArrowLeft"):
            page.keyboard.press(key)
        assert page.input_value("#eyes") == "2" and page.input_value("[type=range]") != "0"

        expect(page.locator("#chances polyline")).to_have_count(2)
        page.click("#moments")
        expect(page.locator("#turns")).to_contain_text("240 games")
        page.click("#broken button >> nth=0")
        expect(page.locator("#feed > li").last).to_contain_class("broken")
        page.click("#moments")
        page.fill("[type=search]", "ONERROR img")
        page.click("#found button")
        expect(page.locator("#feed > li").last).to_contain_text(MARKUP)
        assert page.locator("img").count() == 0

        feed = page.inner_text("#feed")
        page.reload()
        expect(page.locator("#eyes")).to_have_value("2")
        assert page.inner_text("#feed") == feed
        page.press("[type=range]", "End")
        assert page.locator("#feed > li").count() > 120
        expect(page.locator(".told.grim:not(.call)").first).to_contain_text(
            "outnumbered the living"
        )

        page.click("#open-menu")
        with page.expect_file_chooser() as chooser:
            page.click("[data-action='record.open']")
        cut = "".join(record.dumps().splitlines(True)[:40]).encode()
        chooser.value.set_files({"name": "cut.jsonl", "mimeType": "text/plain", "buffer": cut})
        expect(page.locator("#notice")).to_contain_text("stops before the end")


def talk_moves(game):
    """After how many actions each answer to a talk question ended."""
    again = Game(seed=game.seed, rules=game.rules)
    for event in (event for event in game.record().events if event["type"] == "act"):
        asked = again.view(again.seat).question.type
        again.play(event["move"])
        if asked == "talk":
            yield len(again.core.histories[0].actions)


def test_a_newcomer_is_told_the_risks_may_skip_and_loses_no_finished_game(browser, server):
    with visit(browser, server) as page:
        expect(page.locator("#intro")).to_contain_text("most survivors")
        page.click("#skip-intro")
        expect(page.locator("#intro")).to_be_hidden()
        page.select_option("[name=players]", "7")
        expect(page.locator("#seven")).to_be_visible()
        page.click("#house-rules summary")
        page.fill("[name=seed]", "3")
        page.click("#start")
        expect(page.locator(".option", has_text="Hall")).to_contain_text(
            re.compile(r"on \d (to \d )?of 6 cards")
        )
        assert page.locator("#feed").bounding_box()["height"] > 150
        page.check("#quiet")
        asked = []
        while page.wait_for_selector(SETTLED) and not page.locator("#watch-game").count():
            expect(page.locator("#habits select")).to_be_visible()
            asked.append(page.inner_text("#desk"))
            page.click(".option >> nth=0")
        assert not any("Anything to do with your cards" in each for each in asked)
        assert not any("Who searches" in each for each in asked if "Say how you will vote" in each)
        expect(page.locator(".ending")).to_contain_text(
            re.compile("most survivors wins|each saved")
        )
        page.click("#new-game")
        page.click("#start")
        page.wait_for_selector(SETTLED)
        page.click("#open-menu")
        page.click("[data-action='game.new']")
        page.click("#finished button")
        expect(page.locator("#eyes")).to_contain_text("person")


def check_table(table, view):
    assert (table["day"], table["vote"]) == (view.history.day, getattr(view.question, "kind", None))
    assert table["zombies"] == view.zombies.model_dump()
    assert (table["forecast"], table["scout"]) == (view.forecast, view.scout)
    assert {tuple(sorted(pair)) for pair in table["truces"]} == set(view.talk.truces)
    for seat, drawn in enumerate(table["players"]):
        player, line = view.players[seat], view.ledger[seat]
        broken = line.team_deals_broken + line.other_deals_broken
        true = {
            "alive": player.alive,
            "room": player.room,
            "pledge": view.talk.pledges[seat],
            "blocked": seat == getattr(view.question, "blocked", None),
            "claims": line.claims_true + line.claims_false,
            "lies": line.claims_false,
            "pledges": line.pledges_kept + line.pledges_broken,
            "brokenPledges": line.pledges_broken,
            "deals": line.team_deals_kept + line.other_deals_kept + broken,
            "brokenDeals": broken,
        }
        if view.question.type not in ("share", "answer"):  # no event tells of these until they end
            true |= {"cards": view.cards.hands[seat], "shown": view.cards.weapons_shown[seat]}
            if seat == view.seat:
                true |= {"weapon": view.hand.weapons, "ammo": view.hand.ammo}
        assert {name: drawn[name] for name in true} == true
    if view.question.type not in ("keep", "share"):
        assert table["deck"] == view.cards.deck


def test_the_table_from_events_is_the_engines_and_every_move_can_be_made(browser, server):
    follow, asked = (Path(__file__).parent / "follow.js").read_text(), set()
    options = [
        {"players": 7, "talk": "whispers"},
        {"players": 10, "ballots": "open", "binding": True},
        {"players": 6, "talk": "none", "max_days": 5},
        {"players": 8, "talk_rounds": 2, "applications": "sealed", "revote": "tied"},
    ]
    with visit(browser, server) as page:
        for seed, rules in enumerate(options):
            game = new_game(seed, **rules)
            views = list(wander(game, seed))
            record = game.record()
            places = [place for place, event in enumerate(record.events) if event["type"] == "act"]
            for seat in range(3):
                own = [pair for pair in zip(places, views, strict=True) if pair[1].seat == seat]
                given = {
                    "setting": record.header.model_dump(mode="json") | {"seat": seat},
                    "events": shown_to(record, seat, Promises(record.header.teams)),
                    "stops": [{"place": at, "view": v.model_dump(mode="json")} for at, v in own],
                }
                found = json.loads(page.evaluate(follow, json.dumps(given)))
                for (_, view), report in zip(own, found["reports"], strict=True):
                    check_table(report["table"], view)
                    legal = [move.model_dump() for move in view.legal_moves]
                    assert sorted(report["moves"], key=legal.index) == legal
                    asked |= {view.question.type} if len(legal) > 1 else set()
                assert not re.search(
                    r"undefined|null|false(?! forecast)|NaN|object|\{", " ".join(found["lines"])
                )
    assert asked == {
        "keep", "share", "window", "claim", "whisper", "apply", "talk", "answer", "vote", "block",
        "haunt",
    }  # fmt: skip
