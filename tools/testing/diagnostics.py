"""Runs tests/diagnostics: shaders whose comments say which messages each line must get."""

import re
import shlex
import tempfile
from dataclasses import dataclass
from pathlib import Path

from testing.known import KnownFailures
from testing.project import TESTS, in_parallel, run
from testing.tally import Tally

TIMEOUT_SECONDS = 60
SPIRV_MAGIC = b"\x03\x02\x23\x07"
EXPECTATION = re.compile(r"// (error|warning): (.*?)\s*(?=// (?:error|warning): |$)")
MESSAGE = re.compile(r"^(?:(\S.*?):(\d+):\d+: |\S+: )?(?:fatal )?(error|warning): (.*)", re.M)


@dataclass(frozen=True)
class Message:
    line: int
    severity: str
    text: str

    def meets(self, expected: "Message") -> bool:
        same_kind = (self.line, self.severity) == (expected.line, expected.severity)
        return same_kind and expected.text in self.text

    def __str__(self) -> str:
        return f"line {self.line}: {self.severity}: {self.text}"


def read_expectations(lines: list[str]) -> list[Message]:
    return [
        Message(number, severity, text)
        for number, line in enumerate(lines, 1)
        for severity, text in EXPECTATION.findall(line)
    ]


def read_messages(output: str, test: Path) -> list[Message]:
    """A message with no place in the test file belongs to its first line."""
    return [
        Message(int(line) if Path(file).name == test.name else 1, severity, text)
        for file, line, severity, text in MESSAGE.findall(output)
    ]


def find_invalid_output(output: Path, flags: list[str]) -> list[str]:
    if not output.exists():
        return [] if {"-P", "/P"} & set(flags) else ["there is no output"]
    if not output.read_bytes().startswith(SPIRV_MAGIC):
        return []
    prefix = "-fspv-target-env="
    environments = [flag.removeprefix(prefix) for flag in flags if flag.startswith(prefix)]
    environment = environments[-1] if environments else "vulkan1.3"
    status, text = run(["spirv-val", "--target-env", environment, "--scalar-block-layout", output])
    return [f"invalid SPIR-V: {text}"] if status else []


def find_unlistable_output(command: list[str], output: Path, folder: Path) -> list[str]:
    if not output.exists() or not output.read_bytes().startswith(SPIRV_MAGIC):
        return []
    status, text = run([*command, "-Fc", f"{output}.txt"], cwd=folder)
    return [f"no listing: {text}"] if status else []


def check(refract: Path, test: Path) -> str | None:
    lines = test.read_text(encoding="utf-8-sig", errors="replace").split("\n")
    if not lines[0].startswith("// flags:"):
        return "the first line must start with '// flags:'"
    flags = shlex.split(EXPECTATION.sub("", lines[0]).removeprefix("// flags:"))
    expected = read_expectations(lines)
    must_fail = any(message.severity == "error" for message in expected)

    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "output"
        command = [str(refract), test.name, "--validate", "-Fo", str(output), *flags]
        status, text = run(command, cwd=test.parent, timeout=TIMEOUT_SECONDS)
        actual = read_messages(text, test)
        faults = [f"missing: {e}" for e in expected if not any(a.meets(e) for a in actual)]
        faults += [f"unexpected: {a}" for a in actual if not any(a.meets(e) for e in expected)]
        if status != int(must_fail) or "Sanitizer" in text or "runtime error:" in text:
            faults.append(f"exit status {status}\n{text}")
        elif not must_fail:
            faults += find_invalid_output(output, flags)
            faults += find_unlistable_output(command, output, test.parent)
        elif output.exists():
            faults.append("a failed compile wrote its output")
    return "\n".join(faults) if faults else None


def run_diagnostics(build: Path, tally: Tally) -> None:
    folder, known = TESTS / "diagnostics", KnownFailures("diagnostics", tally)
    tests = sorted([*folder.rglob("*.hlsl"), *folder.rglob("*.glsl")])
    for test, failure in zip(tests, in_parallel(lambda t: check(build / "refract", t), tests)):
        if failure:
            known.fail(str(test.relative_to(folder)), failure)
        else:
            tally.passed += 1
    known.report_unexpected_passes()
