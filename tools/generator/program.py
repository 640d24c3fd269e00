"""A whole pixel shader with its uniforms, as a section of a .shader_test file."""

import struct
from dataclasses import dataclass, replace
from itertools import count
from random import Random

from .expressions import Scope
from .model import Block, Frame, Member, Return, Statement, Type, Value, run_block, variable
from .statements import UINT, Function, Writer, vector_type

REGISTER = 4  # Words.
INPUT_SETS = 3
FILE_HEADER = """\
[require]
shader model >= 4.0

[rtv 0]
format r32g32b32a32-uint
size (2d, 2, 2)
"""


def next_register(offset: int) -> int:
    return -(-offset // REGISTER) * REGISTER


def pack(member: Member, offset: int) -> list[int]:
    """Returns the word of each scalar in a cbuffer, if the first free word is `offset`."""
    type = member.type
    if type.is_vector_or_scalar:
        start = offset if offset % REGISTER + type.width <= REGISTER else next_register(offset)
        return list(range(start, start + type.width))
    words: list[int] = []
    offset = next_register(offset)
    if type.length:
        for _ in range(type.length):
            words += pack(replace(member, type=type.element), offset)
            offset = next_register(max(words) + 1)
    elif type.members:
        for inner in type.members:
            words += pack(inner, offset)
            offset = max(words) + 1
    else:
        down, across = (REGISTER, 1) if member.is_row_major else (1, REGISTER)
        cells = [(row, column) for row in range(type.rows) for column in range(type.width)]
        words = [offset + row * down + column * across for row, column in cells]
    return words


@dataclass
class Program:
    seed: int
    structs: list[Type]
    uniforms: list[Member]
    inputs: list[Frame]
    definitions: Block  # Statics and functions.
    body: Block

    def result(self, inputs: Frame) -> Value:
        frame = {"hash": [1], **inputs}
        try:
            run_block(self.definitions + self.body, frame)
        except Return as returned:
            return returned.value + frame["hash"]
        raise AssertionError("the last statement returns")

    def source(self) -> str:
        lines = [f"// Seed {self.seed}"]
        for type in self.structs:
            lines.append(
                f"struct {type.name} {{ {' '.join(f'{m.declare()};' for m in type.members)} }};"
            )
        lines += [f"uniform {uniform.declare()};" for uniform in self.uniforms]
        lines.append("static uint hash = 1;")
        run = Statement(["uint3 run() {", "}"], lambda _: None, [self.body])
        lines += [line for statement in [*self.definitions, run] for line in statement.lines()]
        lines.append(
            "uint4 main() : SV_Target { uint3 result = run(); return uint4(result, hash); }"
        )
        return "\n".join(lines)

    def uniform_lines(self, inputs: Frame) -> list[str]:
        words: dict[int, int] = {}
        for uniform in self.uniforms:
            offsets = pack(uniform, max(words, default=-1) + 1)
            for offset, kind, number in zip(offsets, uniform.type.kinds(), inputs[uniform.name]):
                as_float = int(struct.unpack("<I", struct.pack("<f", number))[0])
                words[offset] = as_float if kind == "float" else number % 2**32
        return [
            f"uniform {start} uint4 "
            + " ".join(hex(words.get(start + i, 0x7F)) for i in range(REGISTER))
            for start in range(0, max(words) + 1, REGISTER)
        ]

    def section(self) -> str:
        lines = ["", "[pixel shader]", self.source(), "", "[test]"]
        for inputs in self.inputs:
            expected = ", ".join(map(str, self.result(inputs)))
            lines += [*self.uniform_lines(inputs), "draw quad", f"probe (0, 0) u32({expected})"]
        return "\n".join(lines) + "\n"


def random_type(scope: Scope, structs: list[Type]) -> Type:
    type = vector_type(scope)
    if structs and scope.chance(0.25):
        type = scope.random.choice(structs)
    elif scope.chance(0.2):
        type = Type("float", scope.random.randint(2, 4), scope.random.randint(2, 4))
    elif scope.chance(0.1):
        type = replace(type, kind="bool")
    is_small = len(type.kinds()) <= 8
    return (
        replace(type, length=scope.random.randint(1, 4)) if is_small and scope.chance(0.3) else type
    )


def random_members(scope: Scope, prefix: str, types: list[Type]) -> list[Member]:
    return [
        Member(f"{prefix}{i}", type, bool(type.rows) and scope.chance(0.5))
        for i, type in enumerate(types)
    ]


def define_function(writer: Writer) -> Statement:
    scope = writer.scope.inner()
    argument = variable(next(writer.names), vector_type(scope))
    reference = variable(next(writer.names), scope.random.choice(writer.types))
    scope.writable += [argument, reference, reference]
    result = vector_type(scope)
    body = replace(writer, scope=scope, result=result, depth=2).function_body()
    function = Function(f"f{len(writer.functions)}", result, argument, reference, body)
    writer.functions.append(function)
    parameters = (
        f"{argument.type.declare(argument.text)}, inout {reference.type.declare(reference.text)}"
    )
    return Statement(
        [f"{result.name} {function.name}({parameters}) {{", "}"],
        lambda _: None,
        [body],
        function.name,
    )


def generate(seed: int) -> Program:
    scope = Scope(Random(seed))
    structs: list[Type] = []
    for name in ("Inner", "Outer"):
        types = [random_type(scope, structs) for _ in range(scope.random.randint(1, 3))]
        structs.append(Type(name, members=tuple(random_members(scope, "m", types))))
    types = [UINT, *(random_type(scope, structs) for _ in range(6))]
    uniforms = random_members(scope, "u", scope.random.sample(types, len(types)))
    scope.read_only = [variable(uniform.name, uniform.type) for uniform in uniforms]
    inputs = [
        {
            uniform.name: [scope.number(kind) for kind in uniform.type.kinds()]
            for uniform in uniforms
        }
        for _ in range(INPUT_SETS)
    ]

    writer = Writer(scope, (f"v{i}" for i in count()), types, [], [], Type("uint", 3), depth=3)
    static = writer.declaration(scope.random.choice(types))
    static.pieces[0] = "static " + static.pieces[0]
    writer.statics += scope.writable
    functions = [define_function(writer) for _ in range(scope.random.randint(0, 2))]
    return Program(seed, structs, uniforms, inputs, [static, *functions], writer.function_body())
