"""Recognises the differences from fxc and DXC, each by its row in docs/differences.md."""

import re
from collections.abc import Sequence

from .. import differences
from ..compilers import Job
from .container import Facts
from .resources import HOLDER

# The class and the base type, in reflection, of a vector of doubles and of a matrix of such rows.
ROWS_OF_DOUBLES = ((1, 39), (2, 39))
LONG_COLUMNS_OF_DOUBLES = ((3, 39, 3), (3, 39, 4))
TEXTURE_BUFFER = 1
# The facts that tell what is read of an input, and those that tell whether a buffer is ordered.
INPUT_USES = ("input use", "patch use", "declaration 95", "declaration 98")
ORDERING = ("declaration 158", "features", "parts")
NESTED_INDEX = re.compile(r"\]\[chosen\]|v_\w+\[chosen\](\[|\.v_)|v_\w+\[\d\][.\w]+\[chosen\]")
ORDERED_COUNTER = re.compile(
    r"OrderedStructuredBuffer<[^;]*> (r_\w+)(?s:.*)\1(\[\w+\])*\.\w+Counter"
)


def is_row(name: str) -> bool:
    return differences.find(name, "fxc") is not None


def excuses_shader(source: str, profile: str, error: str) -> bool:
    """`error` is fxc's first, or empty if it accepts the shader."""
    if profile.endswith("5_1") and HOLDER in source:
        return is_row("resources-in-structs-at-5-1")
    if profile.endswith("5_1") and re.search(r"\]\.(In|De)crementCounter", source):
        return is_row("counter-in-array-at-5-1")
    return bool(error) and differences.excusing("fxc", error) is not None


def holds_rows_of_doubles(variable: str, facts: Facts) -> bool:
    return any(
        isinstance(shape, tuple)
        and (shape[:2] in ROWS_OF_DOUBLES or shape[:3] in LONG_COLUMNS_OF_DOUBLES)
        for name, shape in facts.items()
        if f"{name}.".startswith(f"type: {variable}.")
    )


def excuses_fact(name: str, facts: Facts) -> bool:
    """`facts` are those of fxc's container."""
    kind, _, subject = name.partition(": ")
    if kind == "default" and holds_rows_of_doubles(subject, facts):
        return is_row("default-of-doubles")
    order = facts.get(name)
    if kind == "input order" and isinstance(order, list) and len(set(order)) < len(order):
        return is_row("distance-listed-twice")
    buffer = facts.get(f"buffer: {subject.partition('/')[0]}")
    if kind == "variable flags" and isinstance(buffer, tuple) and buffer[-1] == TEXTURE_BUFFER:
        return is_row("used-in-tbuffer")
    return False


def components_read(facts: Facts) -> set[int]:
    masks = [str(mask) for name, mask in facts.items() if re.match("(input|patch) use", name)]
    return {place for mask in masks for place, bit in enumerate(mask) if bit == "1"}


def indexes_nested_input(source: str) -> bool:
    """Whether an index that is not constant goes into a matrix, or into more than a plain array."""
    names = re.findall(r"(v_\w+)\[chosen\]", source)
    is_matrix = any(re.search(rf"\dx\d {name}\b", source) for name in names)
    return is_matrix or bool(NESTED_INDEX.search(source))


def is_late(binding: str, source: str) -> bool:
    """Whether it is a texture buffer, or an array whose first element is not used."""
    name, _, kind = binding.rpartition("::")[2].partition("#")
    return kind == str(TEXTURE_BUFFER) or (f"{name}[" in source and f"{name}[0]" not in source)


def swaps_late_bindings(source: str, theirs: Facts, ours: Facts) -> bool:
    moved = [
        name.partition(": ")[2]
        for name in theirs | ours
        if name.startswith("binding: ") and theirs.get(name) != ours.get(name)
    ]
    return len(moved) > 1 and all(is_late(binding, source) for binding in moved)


def fxc_row(job: Job, fact: str, theirs: Facts, ours: Facts) -> str:
    kind = fact.partition(": ")[0]
    if kind in ("binding", "binding order", "buffer order") and job.arguments[1].endswith("5_1"):
        return "late-registers-at-5-1" if swaps_late_bindings(job.source, theirs, ours) else ""
    if kind in INPUT_USES and indexes_nested_input(job.source):
        return "indexed-input" if components_read(theirs) == components_read(ours) else ""
    if kind in ORDERING and ORDERED_COUNTER.search(job.source):
        return "ordered-counter"
    return ""


def shares_struct(facts: Facts) -> bool:
    """Whether one struct has two resources in use."""
    paths = [name.split(".")[0] for name in facts if re.match(r"listed binding: .*\.", name)]
    return len(set(paths)) < len(paths)


def has_unclear_use(variable: str, facts: Facts) -> bool:
    """Whether it is in a texture buffer, or in a buffer where members begin within others."""
    buffer = variable.partition("/")[0]
    description = facts.get(f"buffer: {buffer}")
    if isinstance(description, list) and description[0] == str(TEXTURE_BUFFER):
        return True
    spans = sorted(
        (int(place[0]), max(int(place[1]), 1))
        for name, place in facts.items()
        if name.startswith(f"variable: {buffer}/") and isinstance(place, list)
    )
    return any(start + size > later for (start, size), (later, _) in zip(spans, spans[1:]))


def is_misplaced_matrix(line: str) -> bool:
    found = re.match(r"(row|column)_major (\w+)(\d)x(\d) \w+; ; Offset: (\d+)", line)
    if not found:
        return False
    order, scalar, rows, columns, offset = found.groups()
    size = 2 if re.search("half|^u?int16", scalar) else 8 if re.search("double|64", scalar) else 4
    return int(offset) % (size if (rows if order == "row" else columns) == "1" else 16) != 0


def has_matrix_within_register(facts: Facts) -> bool:
    lines = (line for name, line in facts.items() if re.match("listed: [ct]buffer", name))
    return any(is_misplaced_matrix(str(line)) for line in lines)


def has_every_bit(ours: object, theirs: object) -> bool:
    if len(str(ours)) != len(str(theirs)):
        return False
    mine, wanted = (int(str(bits).replace(" ", ""), 16) for bits in (ours, theirs))
    return mine & wanted == wanted


def dxc_row(job: Job, fact: str, theirs: Facts, ours: Facts) -> str:
    kind, _, subject = fact.partition(": ")
    if (kind.endswith("binding") or kind == "order") and shares_struct(theirs):
        return "order-in-struct"
    if kind in ("listed", "type", "variable", "buffer") and has_matrix_within_register(theirs):
        return "matrix-within-register"
    if kind == "variable flags":
        is_named_in_code = job.source.count(subject.partition("/")[2]) > 1
        is_true = is_named_in_code == (ours.get(fact) != "0")
        return "used-member" if is_true or has_unclear_use(subject, theirs) else ""
    if kind == "listed" and HOLDER in job.source and "-enable-16bit-types" in job.arguments:
        return "resource-among-members"
    if kind == "listed" and HOLDER in job.source:
        is_renamed = str(ours.get(fact)).replace("hostlayout.", "") == theirs.get(fact)
        return "resource-among-members" if is_renamed else ""
    if kind == "dependencies" and re.search(r"\dx\d v_\w+\[", job.source):
        return "dxil-faults"
    is_about_reads = kind in ("input use", "dependencies", "pipeline element")
    if is_about_reads and "EvaluateAttribute" in job.source:
        return "evaluated-input" if has_every_bit(ours.get(fact), theirs.get(fact)) else ""
    return ""


def is_excused(
    reference: str, job: Job, fact: str, facts: Sequence[Facts], errors: Sequence[str]
) -> bool:
    """`facts` and `errors` are the reference's, and then Refract's."""
    if fact == "crash":
        return False
    if reference == "fxc":
        profile = job.arguments[1]
        if excuses_shader(job.source, profile, errors[0]) or excuses_fact(fact, facts[0]):
            return True
        return is_row(fxc_row(job, fact, *facts))
    if fact == "verdict" and errors[0]:
        return differences.excusing("dxc", errors[0]) is not None
    if fact == "verdict":
        return differences.excusing_refusal("dxc", errors[1]) is not None
    return differences.find(dxc_row(job, fact, *facts), "dxc") is not None
