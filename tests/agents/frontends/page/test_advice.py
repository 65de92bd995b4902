"""What the page tells a player, and a reader of a record, is true."""

import json
import random
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.agents.frontends.page.browser import (
    LAPTOP,
    SETTLED,
    forgive,
    stored_save,
    visit,
)
from tests.agents.frontends.page.games import finished, new_game, save_of, wander
from tests.agents.frontends.page.test_browser import click_on, open_record
from zombi_env import Game, Move
from zombi_env.agents import load, winning_chances
from zombi_env.agents.frontends.page.shown import shown_to
from zombi_env.records.promises import Promises
from zombi_env.render.risks import room_risk

SMALL_PHONE, SHORT_LAPTOP = {"width": 360, "height": 640}, {"width": 1366, "height": 657}
WITH_STORY = """async (given) => {
  const { setting, events, ...rest } = JSON.parse(given);
  const { Story } = await import("/page/story.js");
  const story = new Story(setting);
  for (const [place, event] of Object.entries(events)) story.add(event, Number(place) + 1);
  return (%s)(story, await import("/page/%s.js"), rest);
}"""


def with_story(page, record, module, function, bots=None, **more):
    """Call a function of the page's own on a record's story, with every secret."""
    setting = record.header.model_dump(mode="json") | {"seat": None, "bots": bots}
    given = {"setting": setting, "events": shown_to(record, None, Promises(record.header.teams))}
    return page.evaluate(WITH_STORY % (function, module), json.dumps(given | more))


def saved_when(wanted, seeds=range(30), **options):
    """What to store for a game that waits on a view of which `wanted` holds."""
    for seed in seeds:
        game = new_game(seed, **options)
        if any(len(view.legal_moves) > 1 and wanted(view) for view in wander(game, seed)):
            return {"save": json.dumps(save_of(game, game.seat))}
    raise AssertionError("no such position")


def test_a_room_says_on_what_condition_it_is_safe(browser, server):
    game = new_game(57, players=9)
    for _ in range(6):
        game.play(Move(type="apply", room="hall"))
    with visit(browser, server, {"save": json.dumps(save_of(game, game.seat))}) as page:
        basement = page.locator(".option", has_text=re.compile("Basement|Подвал"))
        expect(basement).to_contain_text("safe only if 2 others join you")
        expect(page.locator("#desk")).not_to_contain_text("6 cards")
        page.click("#language")
        expect(basement).to_contain_text("кроме вас будут 2")


def test_a_label_that_counts_cards_is_explained(browser, server):
    def counted(view):
        return view.question.type == "apply" and "cards" in room_risk(view, "attic").line

    with visit(browser, server, saved_when(counted, players=9)) as page:
        expect(page.locator(".option", has_text="Attic")).to_contain_text("of 6 cards")
        expect(page.locator("#desk")).to_contain_text("“2 of 6 cards” means")


def test_the_skip_box_passes_no_door_and_refuses_nothing_of_value(browser, server):
    views = [v for seed in range(6) for v in wander(new_game(seed, players=9, max_days=6), seed)]
    views = [view for view in views if view.question.type in ("talk", "answer")]
    fields = {"question", "players", "seat", "zombies", "legal_moves"}
    shrugs = """async (views) => {
      const { shrug } = await import("/page/questions.js");
      return JSON.parse(views).map((view) => Boolean(shrug(view)));
    }"""
    with visit(browser, server) as page:
        given = json.dumps([view.model_dump(mode="json", include=fields) for view in views])
        skipped = [
            view for view, yes in zip(views, page.evaluate(shrugs, given), strict=True) if yes
        ]
    assert {view.question.type for view in skipped} == {"talk", "answer"}
    for view in skipped:
        asked, team = view.question, view.players[view.seat].team
        assert asked.kind == "search" or view.seat not in asked.candidates
        if asked.type == "answer":
            assert asked.offer.terms == "request"
            assert team not in (
                view.players[s].team for s in (asked.offer.seat, asked.offer.choice)
            )


def test_a_turning_point_names_the_vote_or_the_card_that_moved_the_chances(browser, server):
    points = """(story, { bySteps, turningPoints }, { chances }) => {
      const points = bySteps(story, chances);
      const shownAt = (at) => points.findLast((point) => point.at <= at).scores;
      return turningPoints(story, points).map(({ step, note, words }) =>
        [step.type, step.origin, note, words, shownAt(step.at)]);
    }"""
    told = []
    with visit(browser, server) as page:
        for seed in range(3):
            game, bot = Game(seed=seed, players=6), load("champion-v2", seed)
            while game.result is None:
                game.play(bot.act(game.view(game.seat)))
            record = game.record()
            chances = winning_chances(record)
            for kind, origin, note, words, shown in with_story(
                page, record, "chances", points, chances=chances
            ):
                before = max(passed for passed in chances if passed < origin)
                after = min(passed for passed in chances if passed >= origin)
                between = [event["type"] for event in record.events[before:after]]
                assert not {"vote", "horde"} <= set(between)
                assert kind == "vote" or "vote" not in between
                assert shown == chances[after]
                stated = int(re.search(r"to (\d+)%", note)[1])
                assert min(abs(stated - 100 * chance) for chance in shown) <= 0.51
                told.append((kind, words))
    assert {"vote", "horde"} <= {kind for kind, _ in told}
    assert any("Kept their word" in words for _, words in told)


def test_search_finds_kinds_teams_bots_and_days_and_keeps_numbers_apart(browser, server):
    game = Game(seed=2, talk="whispers", max_days=12)
    for _ in wander(game, 2):
        pass
    record = game.record()
    search = """(story, { searchOf, wordsOf }, { queries }) => queries.map((query) =>
      searchOf(story)(query).map((step) => [step.type, step.table.day, wordsOf(story, step)]))"""
    queries = ["pledge", "whisper", "RED", "mine", "day 1", "seat 7 vote", "day 1 day 2", "?"]
    others = ["pledges", "day1", "gift", "shot", "truce", "re-vote", "revote"]
    with visit(browser, server) as page:
        bots = ["mine", *["random"] * 8]
        found = with_story(page, record, "moments", search, bots, queries=queries)
        more = with_story(page, record, "moments", search, bots, queries=others)
    pledges, whispers, red, mine, first_day, votes, *nothing = found

    def count(kind, **fields):
        return sum(e["type"] == kind and fields.items() <= e.items() for e in record.events)

    assert [kind for kind, *_ in pledges].count("pledge") == count("pledge") > 0
    assert len(whispers) == count("claim", whisper=True) > 0
    assert all("whispers to the team" in words for *_, words in whispers)
    applied = [count("apply", seat=seat) for seat in range(9)]
    assert [kind for kind, *_ in red].count("apply") == sum(applied[s] for s in game.teams[0])
    assert [kind for kind, *_ in mine].count("apply") == applied[0]
    assert {day for _, day, _ in first_day} == {1} and game.result.days > 9
    assert any(re.search(r"Seat 7, \d+ vote", words) for *_, words in votes)
    assert not any(re.search(r"Seat \d\d", words) for *_, words in votes) and nothing == [[], []]
    assert not any(re.search(r"Seat \d Seat", words) for *_, words in votes)

    assert more[:2] == [pledges, first_day] and more[-1] == more[-2]
    gifts, shots, truces, re_votes = ([kind for kind, *_ in each] for each in more[2:6])
    assert gifts.count("give") == count("give") > 0
    assert shots.count("shoot") == count("shoot") > 0
    assert truces.count("offer") == count("offer", terms="truce") > 0
    assert re_votes == ["vote"] * count("vote", round=2) != []


def test_the_viewer_waits_for_the_server_without_showing_a_secret(browser, server):
    with visit(browser, server, viewport=LAPTOP) as page:
        held = []
        page.route("**/chances", lambda route: held.append(route))
        open_record(page, finished(1, max_days=4).record().dumps().encode())
        expect(page.locator("#record-name")).to_have_text("game.jsonl")
        expect(page.locator("#record-name")).to_be_in_viewport(ratio=1)
        page.click("#moments")
        expect(page.locator("#turns")).to_contain_text("Estimating")
        held.pop().continue_()
        page.unroute("**/chances")
        page.click("#turns button >> nth=0")

        page.route("**/watch", lambda route: held.append(route))
        page.select_option("#eyes", "2")
        page.click("#next")
        expect(page.locator("#moments")).to_be_disabled()
        assert page.inner_text("#feed") == "" and page.locator(".token:visible").count() == 0
        held.pop().continue_()
        page.unroute("**/watch")
        expect(page.locator(".token.me")).to_have_attribute("data-seat", "2")
        page.reload()
        expect(page.locator("#record-name")).to_have_text("game.jsonl")


def test_a_ballot_lists_the_pledge_once_and_ammo_can_be_added_to_it(browser, server):
    def pledged_and_armed(view):
        pledged = view.question.type == "vote" and view.talk.pledges[view.seat] is not None
        return pledged and view.hand.weapons and view.hand.ammo

    with visit(browser, server, saved_when(pledged_and_armed)) as page:
        page.wait_for_selector(SETTLED)
        seats = page.locator(".option").evaluate_all("(all) => all.map((o) => o.dataset.seat)")
        assert len(set(seats)) == len(seats)
        page.click(".option.main")
        expect(page.locator("#desk h2")).to_contain_text("Add ammo")


def test_the_eaten_see_a_re_vote_on_a_block_and_may_skip_to_the_end(browser, server):
    stored = saved_when(lambda v: v.question.type == "block" and v.question.round == 2, players=9)
    with visit(browser, server, stored, viewport=SMALL_PHONE) as page:
        expect(page.locator("#desk h2")).to_contain_text("re-vote")
        page.click("#leave")
        page.wait_for_selector("#watch-game")
        for part in "#clock", "#standing", "#desk h2":
            expect(page.locator(part)).to_be_in_viewport(ratio=1)
        expect(page.locator("#desk h2")).to_contain_text(re.compile("wins|win\\.|draw"))
        expect(page.locator("#leave")).to_have_count(0)


@pytest.mark.parametrize("viewport", [SMALL_PHONE, SHORT_LAPTOP])
def test_the_lobby_keeps_games_apart(browser, server, viewport):
    with visit(browser, server, viewport=viewport) as page:
        expect(page.locator("#start")).to_be_in_viewport(ratio=1)
        page.select_option("[name=players]", "6")
        page.click("#house-rules summary")
        page.fill("[name=seed]", "4")
        page.click("#start")
        click_on(page, random.Random(0), 1)
        page.go_back()
        assert page.input_value("[name=seed]") == ""
        page.click("#resume")
        assert click_on(page, random.Random(0), 600)
        page.click("#watch-game")
        page.wait_for_selector("#eyes")
        page.reload()
        page.wait_for_selector("#eyes")
        page.go_back()
        page.reload()
        expect(page.locator("#finished button")).to_contain_text(re.compile(r"on day \d+6 players"))
        expect(page.locator("#resume")).to_be_hidden()


def test_a_downloaded_save_opens_again_and_replaces_a_game_only_by_consent(browser, server):
    with visit(browser, server, saved_when(lambda view: view.history.day == 2)) as page:
        page.wait_for_selector(SETTLED)
        page.click("#open-menu")
        with page.expect_download() as download:
            page.click("[data-action='save.download']")
        data = Path(download.value.path()).read_bytes()
        page.go_back()
        page.click("#start")
        page.wait_for_selector(SETTLED)
        page.go_back()
        newer = stored_save(page)
        for damaged, cause in (data[:-9], "cut off"), (data.replace(b":[", b":[62,"), "cannot be"):
            open_record(page, damaged)
            expect(page.locator("#notice")).to_contain_text(cause)
        open_record(page, data.decode().encode("utf-16"))
        expect(page.locator("#notice")).to_contain_text("would replace")
        forgive(page, "422")
        assert stored_save(page) == newer
        page.click("[data-action='save.replace.yes']")
        expect(page.locator("#clock")).to_contain_text("Day 2")
        assert stored_save(page)["actions"] == json.loads(data)["actions"]


def test_a_hall_that_everyone_left_has_not_fallen(browser, server):
    ending = "(story, { wordsOf }) => wordsOf(story, story.steps.at(-1))"
    seen = set()
    with visit(browser, server) as page:
        for record in (finished(seed).record() for seed in range(12)):
            left = not [e for e in record.events if e["type"] == "move"][-1]["rooms"]["hall"]
            if record.events[-1]["evacuated"]:
                words = with_story(page, record, "moments", ending)
                assert ("Nobody stayed" if left else "has fallen") in words
                seen.add(left)
    assert seen == {True, False}
