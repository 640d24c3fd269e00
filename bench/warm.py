#!/usr/bin/env python3
"""Measures what a context gains by keeping headers, and checks that it changes nothing.

A cold compile is one in a context that keeps nothing but its memory. Check the corpus out first.
"""

import argparse
import csv
import ctypes
import itertools
import os
import random
import resource
import statistics
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from library import KEEP_NOTHING, Context, load

ROOT = Path(__file__).resolve().parent.parent
LARGE_JOB_LINES = 5000
EDIT_RUNS = 3
USES = "CLIPPLANE UVSETS COLOR NORMAL TANGENT COMMON DITHERING NOCAMERA PROVOKING_INDEX_BUFFER"
# Jobs of WickedEngine, whose flags these share, and the macros that each is permuted by.
PERMUTED = {
    "objectVS_simple.hlsl": (
        "objectHF.hlsli",
        "-DOBJECTSHADER_COMPILE_VS",
        " ".join(["DISABLE_WIND", *(f"OBJECTSHADER_USE_{name}" for name in USES.split())]),
    ),
    "objectPS.hlsl": ("objectPS.hlsl", "", "SHEEN CLEARCOAT TRANSPARENT ANISOTROPIC CARTOON"),
}


@dataclass(frozen=True)
class Job:
    folder: Path
    file: str
    arguments: list[str]


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def job_of(row: dict[str, str], sources: Path, is_spirv: bool) -> Job:
    arguments = row["flags"].split()
    if is_spirv:
        arguments += ["-spirv", *row["spirv_flags"].split()]
    if "stage" in row:
        arguments += ["--lang", "glsl", "--stage", row["stage"]]
    else:
        arguments += ["-T", row["profile"]]
        arguments += [] if row["profile"].startswith(("lib", "fx")) else ["-E", row["entry"]]
    return Job(sources / row["repo"].replace("/", "+"), row["file"], arguments)


def with_changed_line(source: bytes, number: int) -> bytes:
    """Puts a new statement into the line in which the last function ends, if there is one."""
    before, brace, after = source.rpartition(b"}")
    if not brace or b";" in after:
        return source + b"\nstatic const int edited = %d;" % number
    return before + b"int edited = %d; }" % number + after


def measure_edit(library: ctypes.CDLL, cold: Context, job: Job) -> tuple[float, ...] | None:
    """Returns the seconds of a cold, a first and an edited compile, if the job is a large one."""
    os.chdir(job.folder)
    result = cold.compile(job.file, job.arguments)
    lines = sum(Path(name.decode()).read_bytes().count(b"\n") for name in result.sources)
    if result.status or lines <= LARGE_JOB_LINES:
        return None
    source = Path(job.file).read_bytes()
    runs = []
    for run in range(EDIT_RUNS):
        edited = with_changed_line(source, run)
        with Context(library) as warm:
            first = warm.compile(job.file, job.arguments, source)
            again = warm.compile(job.file, job.arguments, edited)
        expected = cold.compile(job.file, job.arguments, edited)
        if again != expected or expected.status:
            sys.exit(f"{job.file}: the edit fails, or gives another result in a warm context")
        runs.append((expected.seconds, first.seconds, again.seconds))
    return tuple(min(times) for times in zip(*runs))


def measure_edits(library: ctypes.CDLL, jobs: list[Job]) -> None:
    with Context(library, KEEP_NOTHING) as cold:
        times = [times for job in jobs if (times := measure_edit(library, cold, job))]
    cold_ms, first_ms, again_ms = (1000 * statistics.median(column) for column in zip(*times))
    share = statistics.median(again / cold for cold, _, again in times)
    print(f"{len(times)} jobs; medians: cold {cold_ms:.2f} ms, first {first_ms:.2f} ms,", end=" ")
    print(f"after an edit {again_ms:.2f} ms, which is {share:.2f} of a cold compile")


def measure_permutations(library: ctypes.CDLL, job: Job, switches: list[str]) -> None:
    """Counts only the time of those whose code no earlier one had."""
    os.chdir(job.folder)
    cold_seconds = warm_seconds = 0.0
    codes = set()
    with Context(library, KEEP_NOTHING) as cold, Context(library) as warm:
        for choice in itertools.product(*(([], [f"-D{switch}"]) for switch in switches)):
            arguments = job.arguments + [word for words in choice for word in words]
            expected = cold.compile(job.file, arguments)
            result = warm.compile(job.file, arguments)
            if result != expected or expected.status:
                sys.exit(f"{choice}: it fails, or gives another result in a warm context")
            if result.outputs not in codes:
                codes.add(result.outputs)
                cold_seconds += expected.seconds
                warm_seconds += result.seconds
    print(f"{job.file}: {len(codes)} of {2 ** len(switches)} permutations differ;", end=" ")
    print(f"cold {cold_seconds:.2f} s, warm {warm_seconds:.2f} s,", end=" ")
    print(f"which is {warm_seconds / cold_seconds:.2f}")


def measure_all_permutations(library: ctypes.CDLL, jobs: list[Job]) -> None:
    for model, (file, flags, switches) in PERMUTED.items():
        job = next(job for job in jobs if job.file.endswith(model))
        path = job.file.replace(model, file)
        permuted = Job(job.folder, path, job.arguments + flags.split())
        measure_permutations(library, permuted, switches.split())


def resident_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure_memory(library: ctypes.CDLL, jobs: list[Job], count: int) -> None:
    """Every compile has a text, a name and a macro that none before it had."""
    before = resident_megabytes()
    with Context(library) as context:
        for number, job in zip(range(count), itertools.cycle(jobs)):
            os.chdir(job.folder)
            source = Path(job.file).read_bytes() + b"\nstatic const int n%d = N;" % number
            context.compile(job.file, [*job.arguments, f"-DN={number}"], source)
    print(f"{count} compiles: the peak memory grew by {resident_megabytes() - before:.0f} MiB")


def compare_orders(library: ctypes.CDLL, jobs: list[Job], count: int) -> int:
    expected = []
    with Context(library, KEEP_NOTHING) as cold:
        for job in jobs:
            os.chdir(job.folder)
            expected.append(cold.compile(job.file, job.arguments))
    differences = 0
    for seed in range(count):
        generator = random.Random(seed)
        order = generator.sample(range(len(jobs)), len(jobs))
        # With each project's jobs together, much more is shared before the context is full.
        if seed % 2:
            order.sort(key=lambda index: jobs[index].folder)
        with Context(library) as warm:
            for index in order:
                job = jobs[index]
                os.chdir(job.folder)
                if warm.compile(job.file, job.arguments) != expected[index]:
                    differences += 1
                    print(f"order {seed} differs:", job.folder.name, job.file, *job.arguments)
    print(f"{len(jobs)} jobs in {count} orders: {differences} differ")
    return differences


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="such as build/librefract.so")
    parser.add_argument("what", choices=["edit", "permutations", "memory", "orders"])
    parser.add_argument("--count", type=int, help="of compiles for memory, or of orders")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth job")
    parser.add_argument("--lists", type=Path, default=ROOT.parent / "shared/corpus")
    parser.add_argument(
        "--sources", type=Path, default=Path(tempfile.gettempdir()) / "refract-corpus"
    )
    options = parser.parse_args()
    library, sources = load(options.library), options.sources
    rows = read_rows(options.lists / "hlsl.tsv")
    timed = [job_of(row, sources, True) for row in rows if row["dxc_ms"]]
    if options.what == "edit":
        measure_edits(library, timed[:: options.every])
    elif options.what == "permutations":
        measure_all_permutations(library, timed)
    elif options.what == "memory":
        measure_memory(library, timed[:: options.every], options.count or 50_000)
    else:
        jobs = [job_of(row, sources, is_spirv) for row in rows for is_spirv in (True, False)]
        jobs += [job_of(row, sources, True) for row in read_rows(options.lists / "glsl.tsv")]
        return compare_orders(library, jobs[:: options.every], options.count or 10) > 0
    return 0


if __name__ == "__main__":
    sys.exit(main())
