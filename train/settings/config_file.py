"""Settings as text: TOML files, the presets, and `--set`."""

import json
import tomllib
from pathlib import Path
from typing import Any

from zombi_env.agents.bots.shipped import FIRST_LEVELS
from zombi_env.errors import ZombiError, suggest
from zombi_env.files import read_text, read_toml
from zombi_env.train.settings.config import Config, make_config

MAX_BYTES = 65_536
PRESETS = Path(__file__).parent / "presets"


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_toml(k)} = {_toml(v)}" for k, v in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)


def to_toml(config: Config) -> str:
    plain, sections = [], []
    for name, value in config.model_dump().items():
        if isinstance(value, dict):
            sections += ["", f"[{name}]", *(f"{k} = {_toml(v)}" for k, v in value.items())]
        else:
            plain.append(f"{name} = {_toml(value)}")
    return "\n".join([*plain, *sections, ""])


def read_config(name: str | Path) -> Config:
    """From a TOML file, or a preset's name."""
    presets = {path.stem: path for path in sorted(PRESETS.glob("*.toml"))}
    presets |= {level: presets[FIRST_LEVELS[level]] for level in ("veteran", "champion")}
    path = presets.get(str(name).lower(), Path(name))
    if not path.suffix and not path.exists():
        raise ZombiError(
            f"no config file or preset {str(name)!r:.60}. {suggest(str(name), presets)}"
        )
    if not read_text(path, MAX_BYTES, ZombiError).strip():
        raise ZombiError(f"{path} is empty; for the default settings, leave out --config")
    settings = read_toml(path, MAX_BYTES, ZombiError)
    if "version" not in map(str.lower, settings):
        settings["version"] = 1  # the first release did not ask for it
    return make_config(settings, str(path))


def read_settings(lines: list[str]) -> dict[str, Any]:
    """From `section.key=value`, where the value is TOML or a bare word."""
    settings = {}
    for line in lines:
        typed, equals, text = line.partition("=")
        name = typed.strip().lower()
        if not equals:
            raise ZombiError(f"--set takes section.key=value, not {line!r:.60}")
        try:
            settings[name] = tomllib.loads(f"value = {text}")["value"]
        except (tomllib.TOMLDecodeError, RecursionError):
            settings[name] = text.strip()
    return settings
