"""Settings as text: TOML files of any version, the presets, and `--set`."""

import functools
import tomllib
from pathlib import Path
from typing import Any

import tomli_w

from zombi_env.agents.bots.shipped import as_of
from zombi_env.errors import ZombiError, suggest
from zombi_env.files import check_version, read_toml
from zombi_env.train.settings.config import Config, make_config

VERSION = 3
MAX_BYTES = 65_536
PRESETS = Path(__file__).parent / "presets"
RENAMED_IN_3 = {
    "ppo.step_size": "learning_rate",
    "guidance.pull": "imitation_weight",
    "guidance.whims": "pledge_noise",
    "network.thought": "hidden",
    "league.rogues": "defectors",
    "league.hide": "field_dropout",
}


def upgrade(stored: Any, source: str) -> Config:
    """Turn stored settings of any version into a Config. Without a version, they are today's."""
    if not isinstance(stored, dict):
        raise ZombiError(f"{source} is not a table of settings")
    versions = [stored[key] for key in stored if key.lower() == "version"] or [VERSION]
    check_version("config", version := versions[0], VERSION, ZombiError)
    settings = {key: value for key, value in stored.items() if key.lower() != "version"}
    for section, part in settings.items():
        for key in list(part) if isinstance(part, dict) else ():
            if new := RENAMED_IN_3.get(f"{section}.{key}".lower()):
                if version >= 3 or new in part:
                    raise ZombiError(
                        f"{source}: {section}.{key} is now {section}.{new}. Use only that name, "
                        "or begin a file of release 0.1.0 with `version = 1`"
                    )
                part[new] = part.pop(key)
    config = make_config(settings, source)
    for older in range(version, VERSION):
        config = _with_defaults_of(older, config)
    return _with_levels_of(version, config)


def _with_defaults_of(version: int, config: Config) -> Config:
    """Fill in what is not yet set, where this version's default differs from the next one's."""
    path = Path(__file__).with_name(f"defaults-v{version}.toml")
    settings = tomllib.loads(path.read_text("utf-8"))
    for name, given in config.model_dump(exclude_unset=True).items():
        settings[name] = settings.get(name, {}) | given if isinstance(given, dict) else given
    return make_config(settings, "settings")


def _with_levels_of(version: int, config: Config) -> Config:
    """Read a level such as `champion` as the policy that it meant in this version."""
    pinned = functools.partial(as_of, version)
    changes: dict[str, Any] = {"baselines": list(map(pinned, config.baselines))}
    changes |= {name: pinned(config.flat()[name]) for name in ("start_from", "guidance.teacher")}
    for name in ("league.opponents", "league.teammates"):
        pool = changes[name] = {}
        for bot, weight in config.flat()[name].items():
            pool[pinned(bot)] = pool.get(pinned(bot), 0) + weight
    return config.changed(changes)


def to_stored(config: Config) -> dict[str, Any]:
    """Every setting, and the version that `upgrade` will look for."""
    return {"version": VERSION} | config.model_dump()


def to_toml(config: Config) -> str:
    return tomli_w.dumps(to_stored(config))


def read_config(name: str | Path) -> Config:
    """Read a TOML file, or the preset of this name."""
    presets = {path.stem: path for path in sorted(PRESETS.glob("*.toml"))}
    path = presets.get(str(name).lower(), Path(name))
    if not path.suffix and not path.exists():
        versions = [each for each in presets if each.startswith(f"{name}-v".lower())]
        hint = f"Choose {' or '.join(versions)}." if versions else suggest(str(name), presets)
        raise ZombiError(f"no config file or preset {str(name)!r:.60}. {hint}")
    if not (stored := read_toml(path, MAX_BYTES, ZombiError)):
        raise ZombiError(f"{path} is empty; for the default settings, leave out --config")
    return upgrade(stored, str(path))


def read_settings(lines: list[str]) -> dict[str, Any]:
    """Parse lines of `section.key=value`, where the value is TOML or a bare word."""
    settings = {}
    for line in lines:
        typed, equals, text = line.partition("=")
        name = typed.strip().lower()
        if not equals:
            raise ZombiError(f"--set takes section.key=value, not {line!r:.60}")
        if name in RENAMED_IN_3:
            raise ZombiError(f"{name} is now {name.partition('.')[0]}.{RENAMED_IN_3[name]}")
        try:
            settings[name] = tomllib.loads(f"value = {text}")["value"]
        except (tomllib.TOMLDecodeError, RecursionError):
            settings[name] = text.strip()
    return settings
