import re
import tomllib
from pathlib import Path

import pytest

from zombi_env import ZombiError
from zombi_env.agents.bots.shipped import is_held_out
from zombi_env.train.settings.config import ALIASES, Config, make_config
from zombi_env.train.settings.config_file import PRESETS, read_config, read_settings, to_toml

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
    assert make_config(tomllib.loads(to_toml(config)), "written") == config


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
        ("[league]\nrogues = true", "defectors is not a switch"),
        ("Version = 3\nnew_thing = 1", "config is version 3"),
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
    with pytest.raises(ZombiError, match="valid dictionary"):
        make_config([], "a checkpoint")


def test_settings_from_the_command_line():
    lines = ["PPO.entropy=[0.1, 0]", "guidance.teacher=bloc", "rules.talk=None"]
    config = Config().changed(read_settings(lines))
    assert (config.ppo.entropy, config.guidance.teacher) == ((0.1, 0), "bloc")
    assert config.table_rules()[0].talk == "none"
    with pytest.raises(ZombiError, match="Did you mean 'league'"):
        Config().changed({"leage.mute": 1})
    with pytest.raises(ZombiError, match=r"section\.key=value"):
        read_settings(["ppo.clip"])
    with pytest.raises(ZombiError, match="Did you mean 'champion'"):
        read_config("champoin")


@pytest.mark.parametrize("path", sorted(PRESETS.glob("*.toml")), ids=lambda path: path.stem)
def test_no_preset_meets_a_held_out_bot(path):
    text = to_toml(read_config(path.stem.upper()))
    assert not list(filter(is_held_out, re.findall(r"[\w-]+", text)))


def test_a_stored_config_opens_whole():
    path = Path(__file__).parents[2] / "fixtures" / "config-v1.toml"
    written = tomllib.loads(to_toml(read_config(path)))
    for name, value in tomllib.loads(path.read_text()).items():
        now = written[name]
        if type(value) is dict:
            now = {key: now[ALIASES.get(key, key)] for key in value}
        assert now == value


def test_a_file_of_the_first_release_keeps_its_defaults_and_its_levels(tmp_path):
    released = Path(__file__).parents[2] / "release" / "defaults.toml"
    (tmp_path / "old.toml").write_text("seed = 0")
    (tmp_path / "new.toml").write_text("version = 2")
    old, new = read_config(tmp_path / "old.toml"), read_config(tmp_path / "new.toml")
    assert old == read_config(released) and (old.ppo.optimizer, old.ppo.keep) == ("adam", 1)
    assert new == Config()
    assert (old.bot("Champion"), new.bot("champion")) == ("champion-v1", "champion")


def test_one_number_is_a_constant_schedule():
    config = Config().changed(read_settings(["ppo.step_size=0.001", "guidance.imitation_weight=0"]))
    assert (config.ppo.learning_rate, config.guidance.imitation_weight) == ((0.001, 0.001), (0, 0))
