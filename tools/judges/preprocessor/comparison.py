"""Tells whether two preprocessors gave the same verdict and the same tokens."""

import enum
import re
from dataclasses import replace
from itertools import zip_longest

from judges import differences
from judges.compilers import Outcome, text_of
from judges.preprocessor.inputs import FUNCTIONS, Input

LEFT_FOR_COMPILER = re.compile(r"^#(line|pragma)\b.*", re.MULTILINE)
# A number ends with its suffix, as for fxc, and a last point stands alone. The three differ in how
# they print what follows a literal, which concerns only the parsers.
TOKEN = re.compile(
    r"""  "(?:\\.|[^"\\\n])*" | '[^'\n]' | [^\W\d]\w*
        | (?: \d*\.\d+(?:e[-+]?\d+)? | \d+e[-+]?\d+ ) [fhl]?
        | (?: 0x[\da-f]+ | 0[0-7]* | \d+ ) (?:ul|lu|u|l)?
        | <<= | >>= | [-+*/%&|^<>=!]= | \+\+ | -- | && | \|\| | << | >> | -> | \#\# | \S""",
    re.VERBOSE | re.IGNORECASE,
)
NUMBER = re.compile(r"(?<![\w.])\.?\d(?:\.?\w)*")
EMPTY_ARGUMENT = re.compile(r",\s*[,)]|\(\s*,")
LAST_IN_ARGUMENT = re.compile(rf"\b({'|'.join(FUNCTIONS)})(?=\s*([,)]|$))", re.MULTILINE)
# With -P, fxc and Refract go on after these mistakes, which stop a compile.
REFRACT_MISTAKE = re.compile(r".*(error:|\[-W(directive|macro|unterminated)\]).*")
REFERENCE_MISTAKE = re.compile(r".*\berror( X\d+)?:.*")


class Finding(enum.Enum):
    SAME_TOKENS = "give the same tokens"
    BOTH_REFUSE = "are refused by both"
    LISTED = "differ as listed"
    UNANSWERED = "crash the reference"
    DIFFERENT = "differ"
    REFUSED = "are refused only by Refract"


def tokens_of(outcome: Outcome) -> list[str]:
    text = re.sub(r"\\\r?\n", "", text_of(outcome.code))
    return TOKEN.findall(LEFT_FOR_COMPILER.sub("", text))


def first_mistake(outcome: Outcome, pattern: re.Pattern[str]) -> str | None:
    if match := pattern.search(outcome.messages):
        return match[0].strip()
    return None if outcome.accepted else outcome.messages


def describe_tokens(theirs: list[str], ours: list[str]) -> str:
    at = next(i for i, (a, b) in enumerate(zip_longest(theirs, ours)) if a != b)
    context = slice(max(at - 3, 0), at + 6)
    return f"`{' '.join(theirs[context])}`, but Refract gives `{' '.join(ours[context])}`"


def is_about_elif(given: Input, theirs: Outcome) -> bool:
    """Whether fxc's first error is in an #elif, which it reads even after the branch is chosen."""
    place = re.search(r"\((\d+),[-\d]+\): error", theirs.messages)
    lines = given.source.split("\n")[: int(place[1])] if place else []
    return bool(lines) and bool(re.search(r"#\W*elif\b", lines[-1]))


def count_uncalled_macros(given: Input, outcome: Outcome) -> int:
    """Counts the names of macros with parameters that no `(` follows, in strings and pastes too."""
    names = re.findall(r"define\W+(\w+)\(", given.source)
    uncalled = rf"(?:{'|'.join(names)})(?!\w*\s*\()"
    return len(re.findall(uncalled, " ".join(tokens_of(outcome)))) if names else 0


def without_names_before_separators(given: Input) -> Input:
    """Renames each macro with parameters where it ends an argument or a line.

    fxc overwrites such a name with the `,` or `)` after it, which upsets the calls around it.
    """
    return replace(given, source=LAST_IN_ARGUMENT.sub(r"\1_", given.source))


def doubles_a_separator(theirs: Outcome, ours: Outcome) -> bool:
    return any(tokens_of(theirs).count(mark) > tokens_of(ours).count(mark) for mark in ",)")


def liberties_of(given: Input, theirs: Outcome, ours: Outcome) -> set[str]:
    """The rows that the input uses, on purpose or by accident, and that show in the answers."""
    rows = set(given.liberties)
    if "X1516" in theirs.messages:
        rows |= given.count_liberties
    if "X1516" in theirs.messages and EMPTY_ARGUMENT.search(given.source):
        rows.add("empty-macro-argument")
    if is_about_elif(given, theirs):
        rows.add("unused-text")
    if re.search(r"\d[\w.]*#", text_of(theirs.code)):
        rows.add("number-before-paste")
    if any(len(TOKEN.findall(number)) > 1 for number in NUMBER.findall(text_of(ours.code))):
        rows.add("number-with-letters")
    if count_uncalled_macros(given, theirs) < count_uncalled_macros(given, ours):
        rows.add("macro-name-in-argument")
    return rows


def compare(reference: str, given: Input, theirs: Outcome, ours: Outcome) -> tuple[Finding, str]:
    if ours.crashed:
        return Finding.REFUSED, "Refract crashes"
    if theirs.crashed:
        return Finding.UNANSWERED, ""
    their_mistake = first_mistake(theirs, REFERENCE_MISTAKE)
    our_mistake = first_mistake(ours, REFRACT_MISTAKE)
    if our_mistake is not None and their_mistake is None:
        return Finding.REFUSED, our_mistake
    if our_mistake is not None:
        return Finding.BOTH_REFUSE, ""
    if their_mistake is None and tokens_of(theirs) == tokens_of(ours):
        return Finding.SAME_TOKENS, ""

    if any(differences.find(row, reference) for row in liberties_of(given, theirs, ours)):
        return Finding.LISTED, ""
    if their_mistake is None:
        return Finding.DIFFERENT, describe_tokens(tokens_of(theirs), tokens_of(ours))
    if differences.excusing(reference, their_mistake):
        return Finding.LISTED, ""
    return Finding.DIFFERENT, f"Refract accepts, but {their_mistake}"
