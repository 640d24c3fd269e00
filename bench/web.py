#!/usr/bin/env python3
"""Compares the npm package with the native library on the corpus: bytes, size and speed.

The archive that `make web` packs is installed into an empty folder. Every job must give the same
outputs, reflection and messages as the library of the same commit. Then both compile a sample in
turns, each in a warm context and reading the disk, and the least CPU time of a job counts.
Check the corpus out first.
"""

import argparse
import csv
import ctypes
import hashlib
import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tools"))

from testing.project import SHARED  # noqa: E402
from testing.stride import read_mixes  # noqa: E402

MAX_ARCHIVE_SIZE = 900_000
MAX_SLOWDOWN = 2.5
RUNS = 5
SOURCE_TARGETS = ("wgsl", "glsl450", "msl", "hlsl", "essl300", "cpu")


@dataclass(frozen=True)
class Job:
    folder: Path
    words: list[str]


@dataclass(frozen=True)
class Outcome:
    is_compiled: bool
    digest: str
    seconds: float


class Options(ctypes.Structure):
    """The start of refract_options."""

    _fields_ = [
        ("struct_size", ctypes.c_size_t),
        ("source_to_target", ctypes.c_void_p * 6),
        ("arguments", ctypes.POINTER(ctypes.c_char_p)),
        ("argument_count", ctypes.c_size_t),
        ("include_to_cancel", ctypes.c_void_p * 6),
    ]


class Output(ctypes.Structure):
    _fields_ = [
        ("kind", ctypes.c_int),
        ("path", ctypes.c_char_p),
        ("data", ctypes.c_void_p),
        ("size", ctypes.c_size_t),
    ]


class Native:
    def __init__(self, library: Path) -> None:
        self.library = ctypes.CDLL(str(library))
        self.library.refract_context_create.restype = ctypes.c_void_p
        self.library.refract_result_messages.restype = ctypes.c_char_p
        self.library.refract_result_output_at.restype = ctypes.POINTER(Output)
        self.context = ctypes.c_void_p(self.library.refract_context_create(None))

    def digest(self, result: ctypes.c_void_p) -> str:
        digest = hashlib.sha256(self.library.refract_result_messages(result))
        for index in range(self.library.refract_result_output_count(result)):
            output = self.library.refract_result_output_at(result, ctypes.c_size_t(index)).contents
            digest.update(ctypes.string_at(output.data, output.size))
        return digest.hexdigest()

    def run(self, job: Job, runs: int) -> Outcome:
        os.chdir(job.folder)
        words = (ctypes.c_char_p * len(job.words))(*map(str.encode, job.words))
        options = Options(ctypes.sizeof(Options), arguments=words, argument_count=len(words))
        seconds, result = math.inf, ctypes.c_void_p()
        for _ in range(runs):
            start = time.process_time()
            self.library.refract_result_destroy(result)
            status = self.library.refract_compile(
                self.context, ctypes.byref(options), ctypes.byref(result)
            )
            seconds = min(seconds, time.process_time() - start)
        outcome = Outcome(status == 0, self.digest(result), seconds)
        self.library.refract_result_destroy(result)
        return outcome


class Package:
    def __init__(self, archive: Path, folder: Path) -> None:
        install = ["npm", "install", "--silent", "--offline", "--prefix", str(folder), str(archive)]
        subprocess.run(install, cwd=folder, check=True)
        script = shutil.copy(Path(__file__).with_suffix(".mjs"), folder)
        self.node = subprocess.Popen(
            ["node", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def run(self, job: Job, runs: int) -> Outcome:
        assert self.node.stdin and self.node.stdout
        request = {"folder": str(job.folder), "words": job.words, "runs": runs}
        print(json.dumps(request), file=self.node.stdin, flush=True)
        return Outcome(**json.loads(self.node.stdout.readline()))


def read_rows(name: str) -> Iterator[dict[str, str]]:
    with (SHARED / "corpus" / name).open(encoding="utf-8") as file:
        yield from csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)


def read_jobs(sources: Path) -> dict[str, list[Job]]:
    spirv, direct3d, others, glsl = [], [], [], []
    for number, row in enumerate(read_rows("hlsl.tsv")):
        folder = sources / row["repo"].replace("/", "+")
        entry = [] if row["profile"].startswith(("lib", "fx")) else ["-E", row["entry"]]
        words = ["-T", row["profile"], *entry, *row["flags"].split(), row["file"]]
        direct3d.append(Job(folder, words))
        if not row["profile"].startswith("fx"):
            spirv.append(Job(folder, ["-spirv", *row["spirv_flags"].split(), *words]))
            target = SOURCE_TARGETS[number % len(SOURCE_TARGETS)]
            others.append(Job(folder, ["--target", target, *words]))
    for row in read_rows("glsl.tsv"):
        words = ["--stage", row["stage"], *f"{row['spirv_flags']} {row['flags']}".split()]
        glsl.append(Job(sources / row["repo"].replace("/", "+"), [*words, row["file"]]))
    stride = sources / "stride3d+stride"
    return {
        "HLSL to SPIR-V": spirv,
        "HLSL to Direct3D": direct3d,
        "HLSL to the other targets, in turn": others,
        "GLSL to SPIR-V": glsl,
        "Mixes to SPIR-V": [Job(stride, [*mix.arguments, "-spirv"]) for mix in read_mixes(stride)],
    }


def compare(name: str, jobs: list[Job], native: Native, package: Package) -> tuple[bool, list[Job]]:
    """Returns whether all agree, and the jobs that compile."""
    compiled, equal = [], 0
    for job in jobs:
        reflected = Job(job.folder, [*job.words, "--reflect", "-"])
        expected, found = native.run(reflected, 1), package.run(reflected, 1)
        if (expected.is_compiled, expected.digest) == (found.is_compiled, found.digest):
            equal += 1
        else:
            print(f"DIFFERENT in {job.folder}: {' '.join(job.words)}")
        if expected.is_compiled:
            compiled.append(job)
    print(f"{name}: {equal} of {len(jobs)} jobs give the same bytes; {len(compiled)} compile")
    return equal == len(jobs) and bool(compiled), compiled


def is_fast(name: str, jobs: list[Job], native: Native, package: Package) -> bool:
    times = [(native.run(job, RUNS).seconds, package.run(job, RUNS).seconds) for job in jobs]
    native_total, package_total = map(sum, zip(*times))
    mean = geometric_mean(slow / fast for fast, slow in times)
    print(
        f"{name}: {len(jobs)} jobs take {1000 * package_total:.0f} ms against "
        f"{1000 * native_total:.0f} ms: {package_total / native_total:.2f}x in all, "
        f"{mean:.2f}x in the geometric mean"
    )
    return bool(max(mean, package_total / native_total) <= MAX_SLOWDOWN)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--library", type=Path, help="default: the build's librefract.so")
    parser.add_argument(
        "--sources", type=Path, default=Path(tempfile.gettempdir()) / "refract-corpus"
    )
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth job")
    parser.add_argument(
        "--time-every", type=int, default=7, metavar="N", help="time every Nth of those"
    )
    options = parser.parse_args()
    archives = sorted(options.build.resolve().glob("web/*.tgz"))
    if not archives or not options.sources.is_dir():
        parser.error("run `make web`, and check the corpus out")
    size = archives[-1].stat().st_size
    print(f"{archives[-1].name}: {size:,} bytes")
    native = Native((options.library or options.build / "librefract.so").resolve())
    groups = read_jobs(options.sources.resolve())
    verdicts = [size < MAX_ARCHIVE_SIZE]
    with tempfile.TemporaryDirectory() as folder:
        package = Package(archives[-1], Path(folder))
        with package.node:
            samples = {}
            for name, jobs in groups.items():
                agrees, compiled = compare(name, jobs[:: options.every], native, package)
                verdicts.append(agrees)
                samples[name] = compiled[:: options.time_every]
            for name, jobs in samples.items():
                verdicts.append(bool(jobs) and is_fast(name, jobs, native, package))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
