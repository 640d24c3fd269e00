#!/usr/bin/env python3
"""Gives random inputs to the preprocessors of Refract and of fxc or DXC, and compares them.

It fails if Refract refuses an input that the reference accepts, or if more than 0.5% of the inputs
get another verdict or other tokens in a way that docs/differences.md does not list.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

from judges import differences
from judges.compilers import Job, ask_reference, ask_refract
from judges.preprocessor.comparison import (
    Finding,
    compare,
    doubles_a_separator,
    without_names_before_separators,
)
from judges.preprocessor.inputs import Input, make_input

MAX_DIFFERENT_SHARE = 0.005


def agree_if_renamed(reference: str, build: Path, given: Input) -> bool:
    if not differences.find("macro-name-in-argument", reference):
        return False
    renamed = without_names_before_separators(given)
    jobs = [Job(renamed.source, renamed.arguments)]
    answers = ask_reference(reference, jobs)[0], ask_refract(build, jobs)[0]
    return compare(reference, renamed, *answers)[0] in (Finding.SAME_TOKENS, Finding.BOTH_REFUSE)


def judge(reference: str, build: Path, seeds: range, shows_inputs: bool) -> bool:
    inputs = [make_input(seed, reference) for seed in seeds]
    jobs = [Job(given.source, given.arguments) for given in inputs]
    answers = zip(seeds, inputs, ask_reference(reference, jobs), ask_refract(build, jobs))
    counts: Counter[Finding] = Counter()
    for seed, given, theirs, ours in answers:
        finding, detail = compare(reference, given, theirs, ours)
        is_suspect = detail and not ours.crashed and doubles_a_separator(theirs, ours)
        if is_suspect and agree_if_renamed(reference, build, given):
            finding, detail = Finding.LISTED, ""
        counts[finding] += 1
        if detail:
            print(f"{reference} seed {seed}: {detail}")
        if detail and shows_inputs:
            print(f"// {' '.join(given.arguments)}\n{given.source}")
    totals = ", ".join(f"{counts[finding]} {finding.value}" for finding in Finding)
    print(f"{reference}: of {len(seeds)} inputs, {totals}")
    is_close = counts[Finding.DIFFERENT] <= MAX_DIFFERENT_SHARE * len(seeds)
    return is_close and not counts[Finding.REFUSED] and counts[Finding.SAME_TOKENS] > 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--reference", choices=("fxc", "dxc"), help="by default both")
    parser.add_argument("--show", action="store_true", help="print each input that differs")
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count)
    references = [options.reference] if options.reference else ["fxc", "dxc"]
    results = [judge(reference, options.build, seeds, options.show) for reference in references]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
