#!/usr/bin/env python3
"""Compares our containers with those that fxc made for the corpus, byte for byte.

Prints each difference, then for each kind of part how many are equal. The code and its statistics
are left to differential.py. RDEF is compared up to the name of its creator.
"""

import argparse
import csv
import struct
import sys
import tempfile
from collections import Counter
from pathlib import Path

from differential import Job, job_name, native_arguments, read_fxc_header
from testing.project import ROOT, SHARED, run

PART_COUNT_OFFSET = 28
CREATOR_FIELD_OFFSET = 24
NOT_COMPARED = {"SHDR", "SHEX", "STAT", "Aon9"}


def word_at(data: bytes, offset: int) -> int:
    return int(struct.unpack_from("<I", data, offset)[0])


def parts_of(container: bytes) -> dict[str, bytes]:
    parts = {}
    for index in range(word_at(container, PART_COUNT_OFFSET)):
        part = container[word_at(container, PART_COUNT_OFFSET + 4 + 4 * index):]
        parts[part[:4].decode()] = part[8:][: word_at(part, 4)]
    if "RDEF" in parts:
        parts["RDEF"] = parts["RDEF"][: word_at(parts["RDEF"], CREATOR_FIELD_OFFSET)]
    return parts


def output_of(command: list[str | Path], output: Path) -> bytes:
    status, messages = run([*command, "-Fo", output])
    if status:
        sys.exit(messages)
    return output.read_bytes()


def compare(job: Job, sources: Path, refract: Path, folder: Path) -> dict[str, bool]:
    expected = read_fxc_header(sources / job["fxc_file"])
    (folder / "fxc").write_bytes(expected)
    # Stripping a part that is not there writes the container anew, with our checksum.
    rewritten = output_of([refract, "-dumpbin", folder / "fxc", "-Qstrip_priv"], folder / "out")
    arguments = native_arguments({**job, "file": str(sources / job["file"])}, job["profile"])
    ours = parts_of(output_of([refract, *arguments], folder / "out"))
    parts = {tag: part for tag, part in parts_of(expected).items() if tag not in NOT_COMPARED}
    return {"checksum": rewritten == expected} | {tag: ours.get(tag) == parts[tag] for tag in parts}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--jobs", type=Path, default=SHARED / "corpus" / "hlsl.tsv")
    corpus = Path(tempfile.gettempdir()) / "refract-corpus"
    parser.add_argument("--sources", type=Path, default=corpus, help="the checked-out corpus")
    options = parser.parse_args()
    with options.jobs.open(encoding="utf-8") as file:
        jobs = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))

    equal: Counter[str] = Counter()
    total: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for number, job in enumerate(jobs):
            if not job["fxc_file"]:
                continue
            sources = options.sources / job["repo"].replace("/", "+")
            verdicts = compare(job, sources, options.build.resolve() / "refract", Path(folder))
            for kind, is_equal in verdicts.items():
                total[kind] += 1
                equal[kind] += is_equal
                if not is_equal:
                    print(f"{job_name(number, job)}: {kind} differs")
    for kind, count in total.items():
        print(f"{kind}: {equal[kind]} of {count} equal")
    return int(+equal != total)


if __name__ == "__main__":
    sys.exit(main())
