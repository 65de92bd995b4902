"""Settings as text: TOML files, the presets, and `--set`."""

import json
import tomllib
from pathlib import Path
from typing import Any

from zombi_env.errors import ZombiError, suggest
from zombi_env.files import read_text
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
    path = presets.get(str(name).lower(), Path(name))
    if not path.suffix and not path.exists():
        raise ZombiError(
            f"no config file or preset {str(name)!r:.60}. {suggest(str(name), presets)}"
        )
    if not (text := read_text(path, MAX_BYTES, ZombiError)).strip():
        raise ZombiError(f"{path} is empty; for the default settings, leave out --config")
    try:
        return make_config(tomllib.loads(text), str(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ZombiError(f"{path} is not TOML: {error}") from None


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
