"""Reading what people type, and writing files so that a crash loses nothing."""

import codecs
import json
import os
import re
import secrets
import time
import tomllib
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

from zombi_env.errors import ZombiError


class RepeatedKeyError(ZombiError):
    """JSON that gives one key two values."""


def read_text(path: str | os.PathLike[str], limit: int, error: type[Exception]) -> str:
    """A text file in UTF-8 or, with a byte-order mark, UTF-16. Newlines become `\\n`."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(limit + 1)
    except OSError as problem:
        raise error(f"cannot read {path}: {problem.strerror}") from None
    except ValueError as problem:
        raise error(f"cannot read {os.fspath(path)!r}: {problem}") from None
    if len(data) > limit:
        raise error(f"{path} is larger than the limit of {limit:,} bytes")
    try:
        return plain_text(decode(data))
    except ZombiError as problem:
        raise error(f"{path}: {problem}") from None


def decode(data: bytes | bytearray) -> str:
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError as problem:
        raise ZombiError(
            f"it is not UTF-8 text (byte {problem.start}). Save it as UTF-8, not in a code page "
            "such as Windows-1252, and unpack it if it is compressed, as by gzip"
        ) from None


def read_toml(path: str | os.PathLike[str], limit: int, error: type[Exception]) -> dict[str, Any]:
    text = read_text(path, limit, error)
    cure = "A backslash in double quotes starts an escape: write a path as 'C:\\runs', or with /"
    try:
        settings = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as problem:
        hint = f". {cure}" if "\\" in text else ""
        raise error(f"{path} is not TOML: {problem}{hint}") from None
    # "runs\new\best.safetensors" is valid TOML, with a line break and a backspace in it.
    if found := re.search(r'"[^"\n]*(?<!\\)\\[btnfr][^"\s]*\.(safetensors|toml)"', text):
        raise error(f"{path} has the path {found[0]:.100}. {cure}")
    return settings


def plain_text(text: str) -> str:
    """Remove a byte-order mark, and turn every kind of newline into `\\n`."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        ((twice, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise RepeatedKeyError(f"the key {twice!r:.60} is given twice")
    return fields


def parse_json(text: str | bytes | bytearray) -> Any:
    """Parse JSON like `json.loads`, but refuse an object that repeats a key."""
    return json.loads(text, object_pairs_hook=_refuse_repeated_keys)


def _replace_with_retries(draft: Path, target: Path) -> None:
    for _ in range(50):
        with suppress(PermissionError):  # Windows refuses while a reader has the target open
            draft.replace(target)
            return
        time.sleep(0.1)
    draft.replace(target)


def _link_if_free(draft: Path, target: Path) -> None:
    """Give the draft its final name by a hard link, which fails if the name is taken."""
    try:
        target.hardlink_to(draft)
    except OSError:
        if os.path.lexists(target):
            raise
        draft.rename(target)  # FAT has no links


def write_atomically(path: str | os.PathLike[str], data: bytes, new: bool = False) -> None:
    """Leave either the old file or the whole new one. With `new`, the name must be free."""
    target = Path(os.path.realpath(path))  # a link is kept, and its file replaced
    draft = target.parent / f".{secrets.token_hex(8)}.part"
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        (_link_if_free if new else _replace_with_retries)(draft, target)
    except OSError as problem:
        raise OSError(problem.errno, problem.strerror, os.fspath(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def drafts_in(folder: Path) -> list[Path]:
    """Return the temporary files that a killed `write_atomically` left in a folder."""
    return list(folder.glob("." + "[0-9a-f]" * 16 + ".part"))


def check_version(what: str, version: object, newest: int, error: type[Exception]) -> None:
    if type(version) is not int or version < 1:
        raise error(f"this {what} has no valid version ({version!r:.40}); expected {newest}")
    if version > newest:
        raise error(
            f"this {what} is version {version}, and this release reads up to version {newest}; "
            "upgrade zombi-env"
        )
