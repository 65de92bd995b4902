import re
from pathlib import Path

import numpy as np
import pytest

import zombi_env
from zombi_env import Batch, ZombiError, action_names, named
from zombi_env.engine import codes
from zombi_env.layout import check_observations, observation_dtype

PAGE = (Path(__file__).parents[2] / "docs" / "observations.md").read_text(encoding="utf-8")


def table_under(heading):
    section = PAGE.split(f"# {heading}\n")[1].split("\n#")[0]
    lines = [line for line in section.splitlines() if line.startswith("|")][2:]
    return [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in lines]


def span(start, size):
    return str(start) if size == 1 else f"{start} to {start + size - 1}"


def features(dtype, prefix="", base=0):
    for name, (kind, at) in dtype.fields.items():
        if kind.fields:
            yield from features(kind, f"{name}.", at)
        else:
            yield [span(base + at, kind.itemsize), prefix + name]


def played(players, steps=300, **options):
    batch = Batch(16, seed=0, players=players, **options)
    for _ in range(steps):
        batch.step(batch.random_actions())
    return batch


@pytest.mark.parametrize(("heading", "part"), [("The table", "table"), ("A seat's row", "seats")])
def test_the_docs_list_every_feature_in_its_place(heading, part):
    documented = [row[:2] for row in table_under(heading)]
    assert documented == list(features(observation_dtype(9)[part].base))


def test_the_docs_give_each_codes_numbers():
    rows = dict(table_under("Codes"))
    assert set(rows) == {"room", "card", "terms", "talk", "vote", "phase", "step", "bond"}
    for name, values in rows.items():
        code = getattr(codes, name.title())
        assert values == ", ".join(f"{member.value} {member.word}" for member in code)


def test_the_docs_give_the_action_numbers():
    names, at = action_names(9), 0
    for numbers, shown, _ in table_under("Actions"):
        ends = [int(number) for number in re.findall(r"\d+", numbers)]
        assert ends[0] == at
        assert [names[end] for end in ends] == re.findall(r"[\w+]+", shown.replace(" to ", " "))
        at = ends[-1] + 1
    assert at == len(names)


def test_the_docs_give_the_sizes():
    for players, *sizes in table_under("Sizes"):
        env = zombi_env.env(players=int(players))
        observed = env.observation_space("player_0")["observation"]
        real = observed.shape[0], env.action_space("player_0").n, env.state_space.shape[0]
        assert tuple(map(int, sizes)) == real


@pytest.mark.parametrize("players", [6, 9, 16])
def test_rows_start_at_the_viewer_and_the_state_is_as_documented(players):
    batch = played(players, talk="whispers")
    seen, states, size = named(batch.observations), batch.states(), batch.observations.shape[1]
    assert np.array_equal(seen["seats"]["seat"], (batch.seats[:, None] + range(players)) % players)
    board, hands = named(states[:, :size]), states[:, size:][:, : 4 * players]
    hands, deck = hands.reshape(-1, players, 4), states[:, size + 4 * players + 5 :]
    assert (board["seats"]["seat"] == range(players)).all()
    assert np.array_equal(board["bonds"], seen["bonds"])
    assert np.array_equal(hands[range(16), batch.seats, 0], seen["table"]["weapons"])
    assert np.array_equal(hands[range(16), batch.seats, 1], seen["table"]["ammo"])
    assert np.array_equal((deck > 0).sum(axis=1), seen["table"]["deck"])


def test_named_copies_nothing_and_refuses_other_arrays():
    batch = Batch(3, seed=0)
    assert np.shares_memory(named(batch.observations), batch.observations)
    assert named(batch.observations[0])["table"]["players"] == 9
    for other in (batch.masks, batch.observations.astype(np.float64), np.int8(0)):
        with pytest.raises(ZombiError, match="observation"):
            named(other)


@pytest.mark.parametrize(
    ("part", "feature", "value"),
    [
        ("table", "me", 9),
        ("table", "players", 16),
        ("table", "first", -1),
        ("table", "scout", 9),
        ("table", "room", 3),
        ("seats", "team", 3),
        ("seats", "order", 9),
        ("seats", "pledge", -2),
    ],
)
def test_an_observation_that_would_index_out_of_range_is_refused(part, feature, value):
    batch = played(9)
    rows, _ = check_observations(batch.observations.copy(), batch.masks)
    named(rows)[part][feature][5] = value
    with pytest.raises(ZombiError, match="observation 5 "):
        check_observations(rows, batch.masks)


def test_observations_and_masks_must_be_of_one_table():
    nine, ten = Batch(2, seed=0), Batch(2, seed=0, players=10)
    with pytest.raises(ZombiError, match="no table has 476 features and 45 actions"):
        check_observations(nine.observations, ten.masks)
    with pytest.raises(ZombiError, match="a row for each game"):
        check_observations(nine.observations, nine.masks[:1])
    with pytest.raises(ZombiError, match="all of one table size"):
        check_observations([nine.observations[0], ten.observations[0]], nine.masks)
