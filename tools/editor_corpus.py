#!/usr/bin/env python3
"""Opens the corpus's shaders in the language server, with their flags.

errors  No job that the command compiles may show an error. Each file is checked by its first job,
        or with --all-jobs by each.
names   In the files of --projects, each identifier must have a definition or be built in, and
        renaming a function, a field and a macro must leave the compiled code the same.
"""

import argparse
import csv
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path

from testing.editor import Editor, Refusal, apply_edits, index_of, path_of, read_text
from testing.project import SHARED

PROJECTS = (
    "microsoft+DirectXTK",
    "microsoft+DirectX-Graphics-Samples",
    "turanszkij+WickedEngine",
    "PanosK92+SpartanEngine",
    "SaschaWillems+Vulkan",
)
# What has no identifiers in it, and then those.
WORDS = re.compile(
    r"//[^\n]*|/\*.*?\*/|\"(?:\\.|[^\"\n])*\"|\d[\w.#]*"
    r"|^[ \t]*#[ \t]*(?:(?:pragma|error|warning|version|extension|line|include)[^\n]*|\w+)"
    r"|([A-Za-z_]\w*)",
    re.S | re.M,
)
NEW_NAME = "renamedByTheEditor"
MAX_COMPARED_JOBS = 4
Jobs = dict[str, list[list[str]]]  # By file.


def read_jobs(for_spirv: bool) -> dict[str, Jobs]:
    projects: dict[str, Jobs] = defaultdict(lambda: defaultdict(list))
    for language in ("hlsl", "glsl"):
        with (SHARED / "corpus" / f"{language}.tsv").open(encoding="utf-8") as file:
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
                if language == "glsl":
                    words = ["--lang", "glsl", "--stage", row["stage"]]
                else:
                    has_entry = not row["profile"].startswith(("lib", "fx"))
                    words = ["-T", row["profile"], *(["-E", row["entry"]] if has_entry else [])]
                if for_spirv or language == "glsl":
                    words += ["-spirv", *row["spirv_flags"].split()]
                job = [*words, *row["flags"].split(), row["file"]]
                projects[row["repo"].replace("/", "+")][row["file"]].append(job)
    return projects


@contextmanager
def open_copy(command: Path, source: Path, jobs: Jobs) -> Iterator[tuple[Editor, Path]]:
    """Links the project and those beside it into a new folder, and adds the batch file."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve() / source.name
        shutil.copytree(source, folder, symlinks=True, copy_function=os.symlink)
        for other in source.parent.iterdir():
            if other != source:
                (folder.parent / other.name).symlink_to(other)
        lines = chain.from_iterable(jobs.values())
        quoted = [['"' + word.replace('"', '""') + '"' for word in job] for job in lines]
        (folder / "corpus.batch").write_text("".join(" ".join(job) + "\n" for job in quoted))
        with Editor(command, folder, {"dimsInactiveLines": True}) as editor:
            yield editor, folder


def compile_job(command: Path, folder: Path, job: list[str]) -> str | None:
    done = subprocess.run([command, *job], cwd=folder, capture_output=True, check=False)
    return None if done.returncode else done.stdout.decode(errors="replace")


def check_errors(command: Path, source: Path, jobs: Jobs, all_jobs: bool) -> Counter[str]:
    tally: Counter[str] = Counter()
    with open_copy(command, source, jobs) as (editor, folder):
        for name, own_jobs in jobs.items():
            path = folder / name
            editor.open(path)
            for index, job in enumerate(own_jobs if all_jobs else own_jobs[:1]):
                editor.ask("refract/chooseJob", path, job=" ".join(job))
                errors = [d for d in editor.diagnostics(path, anew=True) if d["severity"] == 1]
                if not errors:
                    tally["jobs without errors"] += 1
                elif compile_job(command, folder, job) is None:
                    tally["jobs that the command refuses too"] += 1
                else:
                    tally["faults"] += 1
                    print(f"{source.name}/{name}, job {index}: {errors[0]['message']}")
            editor.close(path)
    return tally


def check_identifiers(editor: Editor, path: Path, tally: Counter[str]) -> None:
    text = editor.texts[path]
    tokens = {index: modifiers for index, _, _, modifiers in editor.tokens(path)}
    inactive = [
        range(index_of(text, span["start"]), index_of(text, span["end"]))
        for span in editor.ask("refract/inactiveRegions", path)
    ]
    asked: set[str] = set()
    for word in WORDS.finditer(text):
        if not word[1]:
            continue
        is_found = word.start() in tokens
        is_built_in = is_found and "defaultLibrary" in tokens[word.start()]
        # Each request is a compile, so only the first use of each spelling is followed.
        if is_found and not is_built_in and word[1] not in asked:
            asked.add(word[1])
            is_found = editor.ask("definition", path, word.start()) is not None
        if any(word.start() in span for span in inactive):
            tally["inactive identifiers " + ("resolved" if is_found else "unresolved")] += 1
        elif is_found:
            tally["identifiers " + ("built in" if is_built_in else "with a definition")] += 1
        else:
            tally["faults"] += 1
            print(f"{path}:{text.count(chr(10), 0, word.start()) + 1}: '{word[1]}' has no meaning")


def instructions(listing: str | None, old_name: str) -> list[str]:
    """Without comments, names and checksums."""
    lines = (listing or "").replace(NEW_NAME, old_name).splitlines()
    return [line for line in lines if not re.match(r"\s*(;|//|OpName|OpMemberName)", line)]


def check_rename(
    command: Path, editor: Editor, folder: Path, jobs: Jobs, name: str, kind: str
) -> str:
    """Takes the most used name of that kind that the server agrees to rename."""
    path = folder / name
    tokens = [t for t in editor.tokens(path) if t[2] == kind and "defaultLibrary" not in t[3]]
    counts = Counter(text for _, text, _, _ in tokens)
    for old, _ in counts.most_common():
        index = next(index for index, text, _, _ in tokens if text == old)
        try:
            changes = editor.ask("rename", path, index, newName=NEW_NAME)["changes"]
        except Refusal:
            continue
        compared = jobs[name][:MAX_COMPARED_JOBS]
        before = [compile_job(command, folder, job) for job in compared]
        links = {path_of(uri): os.readlink(path_of(uri)) for uri in changes}
        for uri, edits in changes.items():
            text = apply_edits(read_text(path_of(uri)), edits)
            path_of(uri).unlink()
            path_of(uri).write_text(text, newline="")
        after = [compile_job(command, folder, job) for job in compared]
        for changed, original in links.items():
            changed.unlink()
            changed.symlink_to(original)
        pairs = [(a, b) for a, b in zip(before, after) if a is not None]
        if pairs and all(instructions(a, old) == instructions(b, old) for a, b in pairs):
            return f"renames of a {kind}"
        print(f"{path}: renaming '{old}' has changed the code")
        return "faults"
    return f"files with no {kind} to rename"


def check_names(command: Path, source: Path, jobs: Jobs, count: int) -> Counter[str]:
    """Takes the largest files that compile."""
    tally: Counter[str] = Counter()
    with open_copy(command, source, jobs) as (editor, folder):
        by_size = sorted(jobs, key=lambda name: -(source / name).stat().st_size)
        sound = (name for name in by_size if compile_job(command, folder, jobs[name][0]))
        for name in islice(sound, count):
            editor.open(folder / name)
            check_identifiers(editor, folder / name, tally)
            for kind in ("function", "property", "macro"):
                tally[check_rename(command, editor, folder, jobs, name, kind)] += 1
            editor.close(folder / name)
            tally["files"] += 1
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("mode", choices=["errors", "names"])
    parser.add_argument("--build", type=Path, default=Path("build"))
    corpus = Path(tempfile.gettempdir()) / "refract-corpus"
    parser.add_argument("--sources", type=Path, default=corpus)
    parser.add_argument("--projects", nargs="+", metavar="OWNER+NAME")
    parser.add_argument("--spirv", action="store_true", help="the target of HLSL's jobs")
    parser.add_argument("--all-jobs", action="store_true")
    parser.add_argument("--files", type=int, default=4, help="of each project, for 'names'")
    options = parser.parse_args()
    command = (options.build / "refract").resolve()
    projects = read_jobs(options.spirv)
    tally: Counter[str] = Counter(faults=0)
    for project in options.projects or (PROJECTS if options.mode == "names" else projects):
        source = options.sources.resolve() / project
        if options.mode == "errors":
            tally.update(check_errors(command, source, projects[project], options.all_jobs))
        else:
            tally.update(check_names(command, source, projects[project], options.files))
    print(", ".join(f"{count} {what}" for what, count in sorted(tally.items())))
    return 1 if tally["faults"] else 0


if __name__ == "__main__":
    sys.exit(main())
