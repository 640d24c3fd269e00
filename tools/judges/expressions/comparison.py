"""Decides for each case whether Refract agrees with the reference."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from judges import differences
from judges.expressions.arithmetic import POLYNOMIAL_ERROR, float_of, joined, signed
from judges.expressions.cases import Case, is_float, is_wide
from judges.expressions.dialects import Dialect
from judges.expressions.generator import Generator, Rewrite
from judges.expressions.runs import Result, compile_cases, reference_of, refract_of

AGREE = "agree"
WITHIN_ROUNDING = "agree within rounding"
BOTH_REFUSE = "refused by both"
UNDEFINED = "left out as undefined"
REFERENCE_FAILS = "left out since the reference fails"
DIFFER = "differ"

ENUM_IN_MESSAGE = r"'E\d+_\d+'"
TOLERANCES = {"float": 2.0**-20, "double": 2.0**-40}
DISTURBED_RUNS = 6
# A few disturbed runs show the size of an error, and not its greatest value.
SPREAD_FACTOR = 4
NO_ERRORS = [0.0] * 4

ALL_SPELLED = Rewrite.SPELLED_UPDATES | Rewrite.SPELLED_MATRIX_UPDATES | Rewrite.SPELLED_CLAMPS
# Where the reference gives another value for a rewritten case or under other flags, it disagrees
# with itself. Refract may then agree with either value. Each is a row of the table of differences.
SECOND_OPINIONS = (
    ("folding-and-running", Rewrite.RUN_TIME, ()),
    ("folding-and-running", Rewrite.SPELLED_CLAMPS, ()),
    ("run-time-literal", Rewrite.RUN_TIME | Rewrite.TYPED_LITERALS, ()),
    ("minimum-precision", Rewrite.RUN_TIME | Rewrite.FULL_PRECISION, ()),
    ("bool-vector-update", Rewrite.RUN_TIME | Rewrite.TYPED_LITERALS | Rewrite.SPELLED_UPDATES, ()),
    ("mixed-matrix-update", Rewrite.SPELLED_MATRIX_UPDATES, ()),
    ("optimised-result", Rewrite.RUN_TIME | Rewrite.OPAQUE, ("-Od",)),
    ("optimised-result", Rewrite.RUN_TIME | Rewrite.OPAQUE, ("-Od", "-Gis")),
    # One expression may show several of these.
    ("mixed-matrix-update", ALL_SPELLED | Rewrite.RUN_TIME, ()),
    ("minimum-precision", ALL_SPELLED | Rewrite.RUN_TIME | Rewrite.FULL_PRECISION, ()),
    ("mixed-matrix-update", ALL_SPELLED | Rewrite.RUN_TIME | Rewrite.OPAQUE, ("-Od", "-Gis")),
)

Number = float | None


@dataclass(frozen=True)
class Finding:
    case: Case
    verdict: str  # One of the above, or the id of a listed difference.
    expected: str
    actual: str


def numbers_of(case: Case, result: Result, seed: int | None = None) -> list[Number]:
    words = result.words(seed)
    width = 64 if is_wide(case.scalar) else 32
    if width == 64:
        words = [joined(words[0], words[1]), joined(words[2], words[3])]

    def number(bits: int) -> float:
        if is_float(case.scalar):
            return float_of(bits, width)
        return bits if case.scalar == "uint" else signed(bits, width)

    return [None if bits is None else number(bits) for bits in words]


def are_close(case: Case, expected: float, actual: Number) -> bool:
    if actual is None or not is_float(case.scalar):
        return expected == actual
    both_nan = math.isnan(expected) and math.isnan(actual)
    return both_nan or math.isclose(expected, actual, rel_tol=TOLERANCES[case.scalar])


def spreads(case: Case, result: Result) -> list[float]:
    """How far each component moves when the roundings are disturbed."""
    if not result.program:
        return NO_ERRORS

    def spread(plain: Number, *disturbed: Number) -> float:
        if plain is None:
            return 0 if None in disturbed else math.inf
        return max(math.inf if number is None else abs(number - plain) for number in disturbed)

    runs = [numbers_of(case, result, seed) for seed in (None, *range(DISTURBED_RUNS))]
    # A constant may have been folded exactly, or by the polynomial that runs.
    least = POLYNOMIAL_ERROR if re.search(r"a(sin|cos|tan2?)\(", case.expression) else 0
    return [max(spread(*component), least) for component in zip(*runs)]


def compare_values(case: Case, expected: Result, actual: Result, errors: list[float]) -> str:
    """`errors` says how far rounding can move each component."""
    verdicts = set()
    for wanted, given, error in zip(numbers_of(case, expected), numbers_of(case, actual), errors):
        if wanted is None or (given is None and not math.isfinite(wanted + error)):
            verdicts.add(UNDEFINED)
        elif not are_close(case, wanted, given):
            is_near = given is not None and abs(wanted - given) <= SPREAD_FACTOR * error
            verdicts.add(WITHIN_ROUNDING if is_near else DIFFER)
    return next((each for each in (DIFFER, UNDEFINED, WITHIN_ROUNDING) if each in verdicts), AGREE)


def compare(dialect: Dialect, case: Case, expected: Result, actual: Result) -> str:
    if actual.has_failed:
        return DIFFER
    if expected.has_failed:
        return REFERENCE_FAILS
    if expected.program and actual.program:
        return compare_values(case, expected, actual, NO_ERRORS)
    if actual.program:
        row = differences.excusing(dialect.reference, expected.error)
        if not row and re.search(ENUM_IN_MESSAGE, expected.error):
            row = differences.find("enum-operand", dialect.reference)
        return row.id if row else DIFFER
    if expected.program:
        row = differences.excusing_refusal(dialect.reference, actual.error)
        return row.id if row else DIFFER
    return BOTH_REFUSE


def describe(case: Case, result: Result) -> str:
    return str(numbers_of(case, result)) if result.program else result.error


def ask_again(
    dialect: Dialect, actual: dict[Case, Result], errors: dict[Case, list[float]]
) -> dict[Case, str]:
    """Finds the listed differences among the cases in `errors`, whose values differ."""
    listed: dict[Case, str] = {}
    for row, rewrite, flags in SECOND_OPINIONS:
        rewritten = {
            case: Generator(dialect, case.seed, rewrite).case()
            for case in errors
            if case not in listed and differences.find(row, dialect.reference)
        }
        opinions = compile_cases(reference_of(dialect, *flags), list(rewritten.values()))
        for case, twin in rewritten.items():
            opinion = opinions[twin]
            if opinion.program:
                both = [sum(pair) for pair in zip(errors[case], spreads(case, opinion))]
                if compare_values(case, opinion, actual[case], both) != DIFFER:
                    listed[case] = row
            elif rewrite == Rewrite.RUN_TIME:
                if differences.excusing(dialect.reference, opinion.error):
                    listed[case] = row  # It folds what it refuses to run.
    return listed


def judge(dialect: Dialect, build: Path, target: str, seeds: list[int]) -> list[Finding]:
    compilers = reference_of(dialect), refract_of(dialect, build, target)
    cases = [Generator(dialect, seed).case() for seed in seeds]
    expected, actual = (compile_cases(compiler, cases) for compiler in compilers)
    verdicts = {case: compare(dialect, case, expected[case], actual[case]) for case in cases}

    # These are compiled again by themselves, so that the disturbed runs are short.
    doubted = [
        case
        for case in cases
        if verdicts[case] == DIFFER and not case.tells_a_type()
        if expected[case].program and actual[case].program
    ]
    theirs, ours = (compile_cases(compiler, doubted) for compiler in compilers)
    errors = {}
    for case in doubted:
        own = spreads(case, ours[case])
        both = [sum(pair) for pair in zip(own, spreads(case, theirs[case]))]
        verdicts[case] = compare_values(case, expected[case], actual[case], both)
        if verdicts[case] == DIFFER:
            errors[case] = own
    verdicts |= ask_again(dialect, actual, errors)

    return [
        Finding(case, verdicts[case], describe(case, expected[case]), describe(case, actual[case]))
        for case in cases
    ]
