#!/usr/bin/env python3
"""Fuzzes one kind of input under ASan and UBSan, from seeds that the project's own tests give."""

import argparse
import itertools
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from testing.project import ROOT, TESTS, run

SECTION = re.compile(r"^\[(\w+) shader[^\]\n]*\]\n(.*?)(?=^\[|\Z)", re.M | re.S)
TARGETS = ("_6_2 -spirv", "_5_0", "_5_0 --target glsl450", "_3_0", "_6_0 --target hlsl")
BATCH = b'#version 1\n# A comment\n-T ps_5_0 "a ""b"".hlsl" -D N={0,1} -Fo {N}.bin\n'


def sources() -> Iterator[bytes]:
    """Each starts with a line of flags."""
    yield from (path.read_bytes() for path in sorted((TESTS / "diagnostics").rglob("*.*")))
    targets = itertools.cycle(TARGETS)
    for path in sorted((TESTS / "shaders").rglob("*.shader_test")):
        for stage, text in SECTION.findall(path.read_text()):
            yield f"// flags: -T {stage[0]}s{next(targets)}\n{text}".encode()


def sources_with(pattern: bytes) -> Callable[[], Iterator[bytes]]:
    return lambda: (source for source in sources() if re.search(pattern, source))


def preprocessed() -> Iterator[bytes]:
    return (source.replace(b":", b": -P", 1) for source in sources_with(rb"#")())


def bytecode() -> Iterator[bytes]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for source in sources_with(rb"\A// flags: -T \w+_[35]_0\n")():
            (folder / "in").write_bytes(source)
            flags = source.split(b"\n")[0].decode().split()[2:]
            if run([ROOT / "build" / "refract", *flags, "in", "-Fo", "out"], folder)[0] == 0:
                yield (folder / "out").read_bytes()


# The program and the seeds for each kind.
KINDS: dict[str, tuple[str, Callable[[], Iterator[bytes]]]] = {
    "source": ("source_fuzzer", sources),
    "preprocessor": ("source_fuzzer", preprocessed),
    "effects": ("source_fuzzer", sources_with(rb"technique")),
    "glsl": ("source_fuzzer", sources_with(rb"#version")),
    "root-signatures": ("source_fuzzer", sources_with(rb"RootSignature|rootsig")),
    "bytecode": ("bytecode_fuzzer", bytecode),
    "batch": ("batch_fuzzer", lambda: iter([BATCH])),
    "ir": ("ir_fuzzer", lambda: (path.read_bytes() for path in (TESTS / "ir").glob("*.ir"))),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("--seconds", type=int, default=900)
    parser.add_argument("--build", type=Path, default=ROOT / "build" / "fuzz")
    parser.add_argument("flags", nargs="*", help="for libFuzzer, after --")
    options = parser.parse_intermixed_args()
    program, seeds = KINDS[options.kind]

    configure = ["cmake", "-S", ROOT, "-B", options.build, "-GNinja", "-DCMAKE_C_COMPILER=clang"]
    configure += ["-DCMAKE_BUILD_TYPE=None", "-DCMAKE_C_FLAGS=-O1 -g1 -fsanitize=fuzzer-no-link"]
    configure += ["-DREFRACT_TESTS=ON", "-DREFRACT_FUZZ=ON", "-DREFRACT_SANITIZE=address,undefined"]
    subprocess.run(configure, check=True)
    subprocess.run(["cmake", "--build", options.build, "--target", program], check=True)

    corpus = options.build / "corpus" / options.kind
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds()):
        (corpus / f"seed-{number}").write_bytes(seed)
    command = [options.build / program, f"-max_total_time={options.seconds}", "-timeout=10"]
    command += [f"-artifact_prefix={options.build}/{options.kind}-", *options.flags, corpus]
    return subprocess.run(command, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
