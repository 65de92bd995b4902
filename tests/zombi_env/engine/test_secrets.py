"""Change what a seat cannot know, and all that it is shown stays the same."""

import copy
import functools
import random

import numpy as np
import pytest

import zombi_env
from tests.zombi_env.engine.secrecy import TABLES, changed_secrets, positions, secret_choices
from zombi_env import Game, Record, Rules, picture, story, text
from zombi_env.core.games import Core
from zombi_env.engine.codes import NONE, Action, Bond, Log, Phase, Room, Step
from zombi_env.envs.aec import ZombiEnv
from zombi_env.records import file

FORMS = ("tensor", "mask", "info", "view", "text")
VOTING = {Phase.TALK, Phase.ANSWER, Phase.VOTE, Phase.BLOCK}
# Each secret, and the phases in which it can exist.
LIFETIMES = {
    "attic_card": {Phase.WINDOW, Phase.CLAIM, Phase.WHISPER, Phase.APPLY, *VOTING},
    "hand": set(Phase),
    "search": {Phase.KEEP, Phase.SHARE},
    "gift": set(Phase),
    "ballot": {Phase.VOTE, Phase.BLOCK},
    "ballot_ammo": {Phase.VOTE},
    "half_cast_ballot": {Phase.VOTE},
    "whisper": {Phase.APPLY, Phase.HAUNT, Phase.WINDOW, Phase.OVER, *VOTING},
    "application": {Phase.APPLY},
    "ledger": set(Phase),
    "basement_deck": set(Phase),
    "seed": set(Phase),
}
# The events by which the rules show a secret to all.
REVEALED_BY = {
    "application": {Log.APPLY},
    "attic_card": {Log.HORDE},
    "ballot": {Log.BALLOT},
    "ballot_ammo": {Log.BALLOT},
    "half_cast_ballot": {Log.BALLOT},
    "seed": {Log.DAWN, Log.FORECAST, Log.HORDE, Log.LOT},
}


@functools.cache
def environment(rules):
    return zombi_env.env(rules=rules, illegal="replace")


def shown(game, seat, forms):
    """What an AEC environment with this game in it gives to a seat."""
    env, agent = environment(game.rules), f"player_{seat}"
    env.render_mode, env.render_seat = None, seat
    env.reset(seed=0)
    env._game = game
    env._select_next_agent()

    def render(mode):
        env.render_mode = mode
        return env.render()

    ways = {
        "tensor": lambda: env.observe(agent)["observation"].tobytes(),
        "mask": lambda: env.observe(agent)["action_mask"].tobytes(),
        "info": lambda: repr((env.infos[agent], env.rewards[agent], env.agent_selection)),
        "view": lambda: env.view(agent).model_dump_json(),
        "text": lambda: render("ansi"),
        "picture": lambda: render("rgb_array").tobytes(),
        "story": lambda: story.tell(env.record(), seat),
        "events": lambda: game.events(seat),
    }
    return {form: ways[form]() for form in forms}


def differences(twins, seat, forms):
    one, other = shown(twins.game, seat, forms), shown(twins.twin, seat, forms)
    return [form for form in forms if one[form] != other[form]]


def check_hidden(pairs, forms, witnesses=2):
    """The witnesses are first the seat whose turn it is, then a knower's teammate, then anyone."""
    rng = random.Random(0)
    for twins in pairs:
        close = {seat for team in twins.game.teams if twins.knowers & set(team) for seat in team}
        order = sorted(
            twins.strangers, key=lambda s: (s != twins.game.seat, s not in close, rng.random())
        )
        for seat in order[:witnesses]:
            leaks = differences(twins, seat, forms)
            assert not leaks, f"{twins.secret} leaks through {leaks} in {twins.phase.name}"


def one_of_each(pairs):
    """A pair for each secret and phase, where pictures would be too slow for all."""
    shuffled = random.Random(0).sample(pairs, len(pairs))
    return list({(twins.secret, twins.phase): twins for twins in shuffled}.values())


def check_pace(pairs):
    """Play both twins on alike. Until the secret is shown, turns and steps are the same."""
    rng, steps = random.Random(0), 0
    for twins in pairs:
        games, seat = (twins.game.copy(), twins.twin.copy()), rng.choice(twins.strangers)
        for _ in range(30):
            both = np.flatnonzero(games[0].core.masks[0] & games[1].core.masks[0])
            if not len(both):
                break
            action = rng.choice(both)
            for game in games:
                game.core.take(action)
            log = [
                event
                for game in games
                for event in game.core.state().log[: game.core.state().logged]
            ]
            if REVEALED_BY.get(twins.secret, set()) & {event.type for event in log}:
                break
            if any(event.type == Log.DRAW and event.seat == seat for event in log):
                break  # the witness has drawn from the deck
            one, other = (
                (g.seat, g.core.state().board.table.phase, g.core.state().draft.step) for g in games
            )
            assert one == other, f"{twins.secret} leaks through the turn"
            one, other = (np.concatenate(game.core.look(0, seat)[1:]) for game in games)
            assert np.array_equal(one, other), f"{twins.secret} leaks later on"
            steps += 1
    return steps


def check_stories():
    """Rewrite each secret in whole records."""
    other = {"weapon": "ammo", "ammo": "weapon", None: None} | {n: n % 6 + 1 for n in range(1, 7)}
    rewritten = set()
    for options in TABLES[2:5]:
        record = next(game for game in positions(options) if game.seat is None).record()
        for team in record.header.teams:
            seat, events = team[0], copy.deepcopy(record.events)
            for before, event in zip(record.events, events[1:], strict=False):
                kind, own = event["type"], event.get("seat") == seat
                party = own or event.get("to") == seat
                if kind == "act" and not own:
                    event["move"] = {"type": "pass"}
                elif kind == "search" and not own:
                    event["drawn"] = [other[card] for card in event["drawn"]]
                    event["kept"] = other[event["kept"]]
                    event["given"] = event["given"] if party else other[event["given"]]
                elif (
                    (kind == "forecast" and not own)
                    or (kind == "give" and not party and before["type"] != "offer")
                    or (kind == "claim" and event["whisper"] and event["seat"] not in team)
                ):
                    event["card"] = other[event["card"]]
                else:
                    continue
                rewritten.add(kind)
            next(event for event in events if event["type"] == "deck")["cards"].sort()
            twin = Record(record.header.model_copy(update={"seed": 12345}), events)
            assert story.tell(twin, seat) == story.tell(record, seat), "leaks through the story"
            assert twin.known_events(seat) == record.known_events(seat)
            assert story.tell(twin) != story.tell(record)
    assert rewritten == {"act", "search", "forecast", "give", "claim"}


def test_every_secret_is_changed_in_every_phase_that_it_can_exist_in():
    met = {secret: set() for secret in LIFETIMES}
    for twins in changed_secrets():
        assert twins.game.core.rows.tobytes() != twins.twin.core.rows.tobytes()
        met[twins.secret].add(twins.phase)
    assert met == LIFETIMES
    assert {(twins.secret, twins.phase) for twins in secret_choices()} == {
        ("application", Phase.APPLY),
        ("search", Phase.KEEP),
        ("gift", Phase.SHARE),
        ("gift", Phase.WINDOW),
        ("whisper", Phase.WHISPER),
        ("ballot", Phase.VOTE),
        ("ballot", Phase.BLOCK),
        ("ballot_ammo", Phase.VOTE),
    }


def test_every_option_takes_every_value():
    tables = {twins.game.rules for twins in changed_secrets()}
    for option, schema in Rules.model_json_schema()["properties"].items():
        values = {getattr(rules, option) for rules in tables}
        assert len(values) > 1
        assert values >= set(schema.get("enum", ()))
    assert {rules.talk_rounds for rules in tables} == {1, 2, 3}


def test_a_changed_secret_changes_nothing_for_others():
    check_hidden(changed_secrets(), FORMS, witnesses=1)
    check_hidden(changed_secrets(), ("tensor", "mask", "info"), witnesses=16)
    check_hidden(one_of_each(changed_secrets()), FORMS, witnesses=5)


def test_a_changed_secret_changes_no_picture():
    check_hidden(one_of_each(changed_secrets()), ["picture"], witnesses=1)


def test_a_secret_choice_changes_nothing_for_others_and_takes_as_many_steps():
    check_hidden(secret_choices(), [*FORMS, "events"], witnesses=4)
    check_hidden(one_of_each(secret_choices()), ["picture", "story"])
    for twins in secret_choices():
        assert len(twins.game.core.histories[0].actions) == len(
            twins.twin.core.histories[0].actions
        )


def test_turns_and_steps_never_depend_on_a_secret():
    assert check_pace(changed_secrets()) > 10_000


def test_a_seats_story_keeps_the_secrets_of_others():
    check_stories()


def test_whoever_may_know_a_secret_sees_it():
    for twins in one_of_each(changed_secrets()):
        forms = ["tensor", "view", "text"]
        if twins.secret == "half_cast_ballot":  # a view shows whole moves only
            forms = ["tensor"]
        elif twins.secret == "whisper" and twins.phase == Phase.OVER:
            forms.remove("text")
        elif twins.secret != "gift" and twins.phase in (Phase.KEEP, Phase.VOTE):
            old_news = twins.secret == "whisper" and twins.game.core.state().board.table.horde
            forms += [] if old_news else ["picture"]
        for seat in twins.knowers:
            assert differences(twins, seat, forms) == forms, (twins.secret, twins.phase)
    for twins in one_of_each(secret_choices()):
        if twins.secret in ("search", "gift", "whisper"):
            for seat in twins.knowers:
                # The story tells a search when it is over.
                forms = ["view"] if twins.phase == Phase.KEEP else ["view", "story"]
                assert differences(twins, seat, forms) == forms, (twins.secret, twins.phase)


def test_a_seat_sees_the_true_value_of_its_secrets():
    for twins in one_of_each(changed_secrets()):
        state = twins.twin.core.state()
        for seat in twins.knowers:
            view, own = twins.twin.view(seat), state.secrets[seat]
            assert (view.hand.weapons, view.hand.ammo) == (own.weapons, own.ammo)
            if twins.secret == "attic_card":
                assert view.forecast == state.forecast
            if twins.secret == "whisper":
                assert (view.talk.whisper or 0) == state.whisper
            if twins.secret == "ballot_ammo":
                assert [(b.choice, b.extra) for b in view.question.ballots] == [
                    (own.ballot, own.extra)
                ]


def put(thing, field, value):
    assert getattr(thing, field) != value
    setattr(thing, field, value)


def add(index, *arrays):
    for array in arrays:
        array[index] += 1


PUBLIC = {
    "teams": lambda s: put(s.board.seats[0], "team", (s.board.seats[0].team + 1) % 3),
    "rooms": lambda s: put(s.board.seats[0], "room", Room.ATTIC),
    "zombies": lambda s: add(Room.HALL, s.board.table.zombies, s.tally.zombies),
    "scout": lambda s: put(s.board.table, "scout", 0),
    "hand sizes": lambda s: put(s.board.seats[0], "cards", 3),
    "deck size": lambda s: put(s.board.table, "deck", 5),
    "who gave to whom": lambda s: s.board.bonds.__setitem__(1, Bond.GAVE),
    "ammo spent": lambda s: put(s.board.seats[0], "ammo_spent", 1),
    "applications": lambda s: put(s.board.seats[0], "applied", NONE),
    "blocks": lambda s: put(s.board.seats[0], "blocked", 1),
    "claims": lambda s: put(s.board.table, "claim", 4),
    "pledges": lambda s: put(s.board.seats[0], "pledge", 1),
    "ledger": lambda s: add(0, s.board.seats[0].ledger, s.tally.ledger),
    "revealed ballots": lambda s: put(s.board.seats[0], "ballot", 1),
}


@pytest.mark.parametrize("fact", PUBLIC)
def test_everyone_sees_what_is_public(fact):
    game = next(g for g in positions(TABLES[0]) if g.core.state().board.table.phase == Phase.TALK)
    twin = game.copy()
    PUBLIC[fact](twin.core.state())
    twin.core.refresh()
    for seat in range(1, 9):
        one, other = (shown(each, seat, ("tensor", "view", "text")) for each in (game, twin))
        assert all(one[form] != other[form] for form in one)


def after(monkeypatch, owner, method, tamper):
    """Plant a leak: `tamper(self, result)` runs after the method, and may replace its result."""
    honest = getattr(owner, method)

    def leaky(self, *arguments):
        result = honest(self, *arguments)
        changed = tamper(self, result)
        return result if changed is None else changed

    monkeypatch.setattr(owner, method, leaky)


def forecast_in_tensor(env, seen):
    seen["observation"][-1] = env._game.core.state().forecast


def ammo_in_mask(env, seen):
    seen["action_mask"][Action.ACCEPT] = sum(own.ammo for own in env._game.core.state().secrets) % 2


def seed_in_info(env, _):
    env.infos = {agent: {"seed": env._game.seed} for agent in env.agents}


def whisper_in_view(game, view):
    talk = view.talk.model_copy(update={"whisper": game.core.state().whisper or None})
    return view.model_copy(update={"talk": talk})


@pytest.mark.parametrize(
    ("form", "secret", "owner", "method", "tamper"),
    [
        ("tensor", "attic_card", ZombiEnv, "observe", forecast_in_tensor),
        ("mask", "hand", ZombiEnv, "observe", ammo_in_mask),
        ("info", "seed", ZombiEnv, "_select_next_agent", seed_in_info),
        ("view", "whisper", Game, "view", whisper_in_view),
        ("text", "basement_deck", ZombiEnv, "render", lambda env, _: text.describe_game(env._game)),
        ("picture", "ballot", ZombiEnv, "render", lambda env, _: picture.draw_game(env._game)),
    ],
)
def test_a_planted_leak_is_found(monkeypatch, form, secret, owner, method, tamper):
    pairs = [twins for twins in one_of_each(changed_secrets()) if twins.secret == secret]
    after(monkeypatch, owner, method, tamper)
    with pytest.raises(AssertionError, match=rf"{secret} leaks through \['{form}'\]"):
        check_hidden(pairs, [form], witnesses=1)


@pytest.mark.parametrize("kind", ["search", "forecast", "give", "claim", "deck"])
def test_a_planted_leak_in_the_story_is_found(monkeypatch, kind):
    honest = file.as_known
    monkeypatch.setattr(
        file, "as_known", lambda e, *rest: e if e["type"] == kind else honest(e, *rest)
    )
    with pytest.raises(AssertionError, match="leaks through the story"):
        check_stories()


def test_a_planted_count_of_sealed_ammo_is_found(monkeypatch):
    def count_at_once(game, _):
        for row, own in zip(game.core.state().board.seats, game.core.state().secrets, strict=True):
            row.ammo_spent += own.extra
        game.core.refresh()

    after(monkeypatch, Game, "play", count_at_once)
    monkeypatch.setattr("tests.zombi_env.engine.secrecy.TABLES", TABLES[:2])
    with pytest.raises(AssertionError, match="ballot_ammo leaks through"):
        check_hidden(secret_choices.__wrapped__(), FORMS)


@pytest.mark.parametrize(("phase", "step"), [(Phase.WINDOW, Step.FIRST), (Phase.VOTE, Step.EXTRA)])
def test_a_planted_short_cut_for_the_unarmed_is_found(monkeypatch, phase, step):
    def hurry(core, _):
        state = core.state()
        here = (state.board.table.phase, state.draft.step) == (phase, step)
        if here and not state.secrets[core.seat()].weapons:
            core.take(Action.PASS)

    pairs = [twins for twins in changed_secrets() if twins.secret == "hand"]
    after(monkeypatch, Core, "take", hurry)
    with pytest.raises(AssertionError, match="hand leaks through the turn"):
        check_pace(pairs)
