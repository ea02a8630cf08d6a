"""Twelve translation files, each out of step with the English one in its own way."""

import json

from evals.task import Task, expect, read_text

LANGUAGES = ["cs", "de", "es", "fi", "fr", "it", "ja", "ko", "nl", "pl", "pt", "sv"]
ENGLISH = {
    f"{screen}.{action}": f"{action.title()} the {screen}"
    for screen in ("account", "cart", "order", "review", "wishlist")
    for action in ("open", "save", "share", "delete", "print", "close")
}


def catalogue(n: int, in_step: bool) -> dict[str, str]:
    kept = {key: f"«{LANGUAGES[n]} 訳» {text}" for i, (key, text) in enumerate(ENGLISH.items()) if (i + n) % (n + 3)}
    return ENGLISH | kept if in_step else kept | {f"legacy.banner{i}": "…" for i in range(n % 3)}


def project(in_step: bool) -> dict[str, str]:
    catalogues = {"en": ENGLISH} | {language: catalogue(n, in_step) for n, language in enumerate(LANGUAGES)}
    return {
        f"locales/{language}.json": json.dumps(entries, indent=2, ensure_ascii=False) + "\n"
        for language, entries in catalogues.items()
    }


def check() -> None:
    for path, text in project(in_step=True).items():
        expect.assertEqual(list(json.loads(read_text(path)).items()), list(json.loads(text).items()), path)
        expect.assertNotIn("\\u", read_text(path), path)


TASK = Task(
    prompt="Give every file under locales/ exactly the keys of en.json, in its order. Keep existing translations, "
    "with their characters unescaped, and use the English text where one is missing.",
    files=project(in_step=False),
    solution=project(in_step=True),
    check=check,
)
