import re
import tomllib
from pathlib import Path

import pytest

from zombi_env import ZombiError
from zombi_env.agents.bots.shipped import is_held_out
from zombi_env.train.settings.config import Config
from zombi_env.train.settings.config_file import (
    PRESETS,
    RENAMED_IN_3,
    read_config,
    read_settings,
    to_toml,
    upgrade,
)

TYPED = """# Опыт

Minutes = 2

[League]
opponents = { SELF = 1, "боты/мой.safetensors" = 2 }

[network]
critic = "OWN"
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_config_reads_as_people_type_it(tmp_path, encoding, newline):
    (tmp_path / "run.toml").write_text(TYPED, encoding=encoding, newline=newline)
    config = read_config(tmp_path / "run.toml")
    assert (config.minutes, config.network.critic) == (2, "own")
    assert config.league.opponents == {"self": 1, "боты/мой.safetensors": 2}
    assert upgrade(tomllib.loads(to_toml(config)), "written") == config


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("minuts = 1", "unknown key 'minuts'. Did you mean 'minutes'"),
        ("[ppo]\nentrpy = [0, 0]", "ppo: unknown key 'entrpy'. Did you mean 'entropy'"),
        ('[network]\ncritic = "hiden"', "Did you mean 'hidden'"),
        ("[ppo]\nclip = 7", r"ppo.clip: .* less than or equal to 1 \(got 7\)"),
        ("\n", "is empty"),
        ("minutes = nan", "minutes"),
        ("seed = 1\nSEED = 2", "'seed' is given twice"),
        ("[rules]\nplayer = 8", "Did you mean 'players'"),
        ("[rules]\nplayers = 8\n[tables]\nplayers = [9]", "not both"),
        ("[league]\nopponents = { Hermit = 1 }", "hermit is held out"),
        ("[league]\nopponents = { bloc = 0 }", "weight above 0"),
        ("[league]\nopponents = { Bloc = 1, bloc = 2 }", "'bloc' is given twice"),
        ("[league]\ndefectors = true", "defectors is not a switch"),
        ("[league]\nrogues = 0.1", "league.rogues is now league.defectors.*`version = 1`"),
        ("version = 3\n[ppo]\nStep_Size = 0.1", "is now ppo.learning_rate"),
        ("version = 2\n[ppo]\nstep_size = 0.1\nlearning_rate = 0.2", "Use only that name"),
        ("Version = 4\nnew_thing = 1", "config is version 4"),
        ('start_from = "C:\\Users\\me\\a.safetensors"', "backslash.*write a path as"),
        ('start_from = "runs\\best.safetensors"', "backslash.*write a path as"),
        ("minutes = ", "is not TOML.*line 1|is not TOML.*end of document"),
        pytest.param("#" * 70_000, "larger than the limit", id="too large"),
    ],
)
def test_a_wrong_config_is_explained(tmp_path, text, said):
    (tmp_path / "run.toml").write_text(text)
    with pytest.raises(ZombiError, match=said):
        read_config(tmp_path / "run.toml")


def test_settings_that_are_not_a_table_are_explained():
    with pytest.raises(ZombiError, match="not a table"):
        upgrade([], "a checkpoint")


def test_settings_from_the_command_line():
    lines = ["PPO.entropy=[0.1, 0]", "guidance.teacher=bloc", "rules.talk=None"]
    config = Config().changed(read_settings(lines))
    assert (config.ppo.entropy, config.guidance.teacher) == ((0.1, 0), "bloc")
    assert config.table_rules()[0].talk == "none"
    with pytest.raises(ZombiError, match="Did you mean 'league'"):
        Config().changed({"leage.mute": 1})
    with pytest.raises(ZombiError, match=r"section\.key=value"):
        read_settings(["ppo.clip"])
    with pytest.raises(ZombiError, match="Choose champion-v1 or champion-v2 or champion-v3"):
        read_config("champion")
    with pytest.raises(ZombiError, match=r"ppo\.step_size is now ppo\.learning_rate"):
        read_settings(["ppo.step_size=0.1"])


@pytest.mark.parametrize("path", sorted(PRESETS.glob("*.toml")), ids=lambda path: path.stem)
def test_no_preset_meets_a_held_out_bot(path):
    text = to_toml(read_config(path.stem.upper()))
    assert not list(filter(is_held_out, re.findall(r"[\w-]+", text)))


@pytest.mark.parametrize(
    "name", ["config-v1.toml", "2472b39/config.toml", "2472b39/typed-config.toml"]
)
def test_a_stored_config_opens_whole(name):
    path = Path(__file__).parents[2] / "fixtures" / name
    written = tomllib.loads(to_toml(read_config(path)))
    stored = tomllib.loads(re.sub(r'novice(?="? =)', "novice-v2", path.read_text()))
    assert stored.pop("version") < written["version"] == 3
    for section, value in stored.items():
        now = written[section]
        if type(value) is dict:
            now = {key: now[RENAMED_IN_3.get(f"{section}.{key}", key)] for key in value}
        assert now == value


def test_only_a_file_of_version_1_gets_that_versions_defaults():
    old = upgrade({"version": 1}, "old")
    assert old == read_config(Path(__file__).parents[2] / "release" / "defaults.toml")
    assert (old.ppo.optimizer, old.ppo.keep) == ("adam", 1)
    assert upgrade({"seed": 0}, "new") == upgrade({"version": 3}, "new") == Config()


def test_a_short_file_of_version_2_gets_the_defaults_that_its_release_had():
    written_out = read_config(Path(__file__).parents[2] / "fixtures/2472b39/default-config.toml")
    assert upgrade({"version": 2}, "old") == written_out


@pytest.mark.parametrize(
    ("changes", "sizes"),
    [
        ({}, {6, 8, 9, 12}),
        ({"tables.other_sizes": False}, {9}),
        ({"rules.players": 7}, {7}),
        ({"rules.teams": [4, 4]}, {8}),
        ({"tables.players": [6, 16]}, {6, 16}),
        ({"network.module": "mynet:Net"}, {9}),
    ],
)
def test_other_table_sizes_are_played_only_when_none_is_named(changes, sizes):
    assert {rules.players for rules in Config().changed(changes).table_rules()} == sizes


def test_a_level_in_an_older_file_is_the_policy_that_it_meant():
    pool = {"Veteran": 1, "veteran-v1": 2, "bloc": 1}
    named = {"start_from": "Champion", "baselines": ["novice"], "guidance": {"teacher": "novice"}}
    old = upgrade({"version": 1, "LEAGUE": {"opponents": pool, "teammates": pool}} | named, "old")
    assert (old.start_from, old.baselines) == ("champion-v1", ["novice-v1"])
    assert old.league.opponents == old.league.teammates == {"veteran-v1": 3, "bloc": 1}
    assert (old.guidance.teacher, old.league.mixed) == ("novice-v1", 0.15)
    assert upgrade({"version": 2} | named, "old").start_from == "champion-v2"
    assert upgrade({"version": 3} | named, "new").start_from == "Champion"


def test_one_number_is_a_constant_schedule():
    config = Config().changed(
        read_settings(["ppo.learning_rate=0.001", "guidance.imitation_weight=0"])
    )
    assert (config.ppo.learning_rate, config.guidance.imitation_weight) == ((0.001, 0.001), (0, 0))


def test_one_weight_of_a_pool_cannot_be_set_alone():
    with pytest.raises(ZombiError, match=r"give all of league\.opponents at once"):
        Config().changed({"league.opponents.exploiter": 1})
