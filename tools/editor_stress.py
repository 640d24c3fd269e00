#!/usr/bin/env python3
"""Types shaders into the language server one character at a time, and then sends it random edits
and requests. It fails if the server crashes, hangs, reports an internal error, or gives a range
that is not in the text. Run it on a sanitized build.

The shaders are the project's own, or with --sources those below those folders, such as the corpus.
"""

import argparse
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from testing.editor import Editor, Refusal, ServerError, index_of, line_starts, read_text
from testing.project import ROOT

OWN_FOLDERS = ("tests", "examples", "bench/shaders")
LANGUAGES = ((".hlsl",), (".hlsl", ".hlsli", ".fx"), (".vert", ".frag", ".comp"), (".sdsl",))
STEPS_PER_FILE = 100
PIECES = [
    *"{}()[]<>;,.:#\"'\\=*?@\n\r\t\0\1",
    *"é 😀 :: /* */ // ## ... 1.0f 0x .xyz ._m00 struct template typename namespace cbuffer".split(),
    *"static const out float4 vec3 return for if else switch case operator this auto".split(),
    *"layout( register( streams. base. stage compose shader Texture2D< technique".split(),
    *(f"\n#{rest}\n" for rest in ("if 0", "if", "else", "endif", "define A(x) x##x", "line 7")),
    '\n#include "',
    "\n#include __FILE__\n",
]
REQUESTS: list[tuple[str, dict[str, Any]]] = [
    ("completion", {}),
    ("hover", {}),
    ("signatureHelp", {}),
]
REQUESTS *= 3  # An editor asks those far more often than the rest.
REQUESTS += [
    ("definition", {}),
    ("documentHighlight", {}),
    ("documentLink", {}),
    ("documentSymbol", {}),
    ("semanticTokens/full", {}),
    ("prepareRename", {}),
    ("references", {"context": {"includeDeclaration": True}}),
    ("rename", {"newName": "x"}),
    ("refract/inactiveRegions", {}),
    ("refract/jobs", {}),
    ("refract/listing", {}),
]


def ranges_in(answer: Any) -> Iterator[Any]:
    """Those of the document itself: a location may be in another."""
    if isinstance(answer, dict) and {"start", "end"} <= answer.keys():
        yield answer
    elif isinstance(answer, dict) and not {"uri", "changes"} & answer.keys():
        yield from ranges_in(list(answer.values()))
    elif isinstance(answer, list):
        for item in answer:
            yield from ranges_in(item) if isinstance(item, (dict, list)) else ()


def check_answer(text: str, answer: Any) -> None:
    for span in ranges_in(answer):
        is_sound = span["end"]["line"] < len(line_starts(text))
        if not is_sound or index_of(text, span["start"]) > index_of(text, span["end"]):
            raise ServerError(f"the range {span} is not in the text")


def check_diagnostics(editor: Editor, path: Path) -> None:
    diagnostics = editor.diagnostics(path)
    check_answer(editor.texts[path], diagnostics)
    for diagnostic in diagnostics:
        if diagnostic["message"].startswith("internal error"):
            raise ServerError(diagnostic["message"])


def ask_at_random(editor: Editor, path: Path, index: int, chance: random.Random) -> None:
    method, more = chance.choice(REQUESTS)
    try:
        check_answer(editor.texts[path], editor.ask(method, path, index, **more))
    except Refusal:
        if "ename" not in method:
            raise


def type_in(editor: Editor, path: Path, chance: random.Random) -> int:
    """Asks what an editor would after each character, and now and then something else."""
    text = read_text(path)
    editor.open(path, "")
    for index, character in enumerate(text):
        editor.edit(path, index, index, character)
        check_diagnostics(editor, path)
        if character in "(,":
            editor.ask("signatureHelp", path, index + 1)
        elif character in ".:#" or (character.isalpha() and not text[index - 1].isalnum()):
            editor.ask("completion", path, index + 1)
        elif chance.random() < 0.05:
            ask_at_random(editor, path, chance.randint(0, index), chance)
    return len(text)


def edit_at_random(editor: Editor, path: Path, original: str, chance: random.Random) -> int:
    """Returns where the cursor is."""
    text = editor.texts[path]
    words = [word.span() for word in re.finditer(r"\w+", text)] or [(0, 0)]
    start, end = chance.choice(words)
    other = slice(*chance.choice(words))
    new = chance.choice([chance.choice(PIECES), text[other], text[other.start:][:80], ""])
    kind = chance.random()
    if kind < 0.1:
        start, end, new = 0, len(text), original
    elif kind < 0.3:
        end = min(len(text), start + chance.randint(0, 60))
    elif kind < 0.7:
        start = end = chance.choice([start, end, chance.randint(0, len(text))])
    # No position lies between the two characters of a line end.
    start, end = (at - (text[at - 1:at + 1] == "\r\n") for at in (start, end))
    editor.edit(path, start, end, new)
    check_diagnostics(editor, path)
    return start + len(new)


def disturb(editor: Editor, path: Path, steps: int, chance: random.Random) -> None:
    editor.open(path)
    original, cursor = editor.texts[path], 0
    for _ in range(steps):
        if chance.random() < 0.4:
            cursor = edit_at_random(editor, path, original, chance)
        else:
            anywhere = chance.randint(0, len(editor.texts[path]))
            ask_at_random(editor, path, chance.choice([cursor, anywhere]), chance)


def find_shaders(folders: list[Path], largest: int) -> list[list[Path]]:
    """A list for each language that has any."""
    files = sorted(path for folder in folders for path in folder.rglob("*.*"))
    sizes = range(largest // 4, largest)
    small = [path for path in files if path.is_file() and path.stat().st_size in sizes]
    lists = [[path for path in small if path.suffix in endings] for endings in LANGUAGES]
    return [paths for paths in lists if paths]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--sources", type=Path, nargs="+")
    parser.add_argument("--typed", type=int, default=50, help="how many shaders are typed in")
    parser.add_argument("--steps", type=int, default=100000, help="random edits and requests")
    parser.add_argument("--largest", type=int, default=4000, help="the size of a file, in bytes")
    parser.add_argument("--first", type=int, default=0, help="the seed of the first file")
    options = parser.parse_args()
    folders = [f.resolve() for f in options.sources or [ROOT / name for name in OWN_FOLDERS]]
    shaders = find_shaders(folders, options.largest)
    sessions = options.typed + -(-options.steps // STEPS_PER_FILE)
    characters = steps = failures = 0
    for number in range(sessions):
        seed = options.first + number
        chance = random.Random(seed)
        path = chance.choice(shaders[seed % len(shaders)])
        # A class may need others from anywhere. For the rest, a small workspace is quicker.
        root = next(filter(path.is_relative_to, folders)) if path.suffix == ".sdsl" else path.parent
        try:
            with Editor((options.build / "refract").resolve(), root) as editor:
                if number < options.typed:
                    characters += type_in(editor, path, chance)
                else:
                    done = STEPS_PER_FILE * (number - options.typed)
                    count = min(STEPS_PER_FILE, options.steps - done)
                    disturb(editor, path, count, chance)
                    steps += count
        except ServerError as error:
            failures += 1
            print(f"seed {seed}, {path}: {error}")
    print(f"typed {options.typed} shaders with {characters} characters")
    print(f"{steps} edits and requests, {failures} failures")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
