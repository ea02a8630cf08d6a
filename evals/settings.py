"""The part of the user's configuration that an evaluation runs with."""

import os
import sys
from pathlib import Path

from evals.driver import Json, SetupError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

# Not the mode, hooks or tool servers: they would make one user's figures unlike another's.
KEPT = ("model", "effort", "providers", "sandbox", "lisp")


def config_file() -> Path:
    if home := os.environ.get("KIOKU_HOME"):
        return Path(home).expanduser() / "config.toml"
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "kioku/config.toml"


def user_settings(model: str | None) -> Json:
    path = config_file()
    try:
        config = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
    except (OSError, ValueError) as error:
        raise SetupError(f"could not read {path}: {error}") from error
    return {key: config[key] for key in KEPT if key in config} | ({"model": model} if model else {})


def with_route(settings: Json, route: str) -> Json:
    return settings | {"lisp": settings.get("lisp", {}) | {"route": route}, "memory": {"review": False}}
