"""Makes the case of a seed. Most are valid; the rest compare verdicts."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import Flag, auto
from typing import TypeVar

from judges.expressions import cases
from judges.expressions.cases import Case, Operand, Storage, component_count, is_float
from judges.expressions.dialects import COMMON_SCALARS, Dialect, kind_function

Item = TypeVar("Item")

SMALL_LITERALS = (0, 1, 1, 2, 2, 3, 4, 5, 7, 8, 10, 16, 31, 32, 33, 100, 255, 1000)
LARGE_LITERALS = (
    65535, 65536, 100000, 16777217, 2147483647, 2147483648, 3000000000, 4294967295, 4294967296,
    1099511627776,
)  # fmt: skip
REAL_LITERALS = (
    "0.0", "1.0", "2.0", "0.5", "1.5", "2.5", "3.", ".25", "0.1", "0.29", "0.3", "2.3", "100.0",
    "1e-3", "1e8", "43758.5453", "3e9", "16777217.0",
)  # fmt: skip
LETTERS = "abcdefghijklmnopq"
ARITHMETIC = ("+", "-", "*", "/", "%")
BITWISE = ("&", "|", "^", "<<", ">>")
RELATIONS = ("<", "<=", ">", ">=", "==", "!=")

# With the number of their arguments.
NUMERIC_INTRINSICS = {"abs": 1, "min": 2, "max": 2, "clamp": 3, "mad": 3}
BIT_INTRINSICS = {"countbits": 1, "firstbithigh": 1, "firstbitlow": 1, "reversebits": 1}
FLOAT_INTRINSICS = {
    "floor": 1, "ceil": 1, "round": 1, "trunc": 1, "frac": 1, "saturate": 1, "sqrt": 1, "rsqrt": 1,
    "rcp": 1, "exp": 1, "exp2": 1, "log": 1, "log2": 1, "log10": 1, "sin": 1, "cos": 1, "tan": 1,
    "asin": 1, "acos": 1, "atan": 1, "sinh": 1, "cosh": 1, "tanh": 1, "degrees": 1, "radians": 1,
    "pow": 2, "fmod": 2, "step": 2, "atan2": 2, "ldexp": 2, "lerp": 3, "smoothstep": 3,
}  # fmt: skip
TESTS = ("isnan", "isinf", "isfinite")


class Rewrite(Flag):
    """Changes to a case that should not change its value, if that is well defined."""

    NONE = 0
    RUN_TIME = auto()  # No variable is constant, and with fxc few literals are.
    TYPED_LITERALS = auto()  # Literals that meet run-time values have 32 bits.
    FULL_PRECISION = auto()
    SPELLED_UPDATES = auto()  # Of bools: a = a | b in place of a |= b.
    SPELLED_MATRIX_UPDATES = auto()
    SPELLED_CLAMPS = auto()  # As min and max, which fold as they run if the limits cross.
    OPAQUE = auto()  # Nothing is known of divisions, converted integers and DXC's literals.


class Generator:
    """A term is of the shape that is asked for, and is no float if a whole one is asked for."""

    def __init__(self, dialect: Dialect, seed: int, rewrite: Rewrite = Rewrite.NONE) -> None:
        self.dialect = dialect
        self.rewrite = rewrite
        self.seed = seed
        self.random = random.Random(seed)
        self.declarations: list[str] = []
        self.statements: list[str] = []
        self.operands: list[Operand] = []
        self.literal_share = self.pick((0.2, 0.2, 0.5, 1.0))
        self.storages = self.pick(([Storage.RUN_TIME], [Storage.RUN_TIME], list(Storage)))
        self.rare_share = self.pick((0.0, 0.2, 0.6))

    def pick(self, items: Sequence[Item]) -> Item:
        return self.random.choice(items)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def new_name(self, stem: str) -> str:
        return f"{stem}{len(self.declarations)}_{self.seed}"

    def scalar(self, whole: bool = False) -> str:
        choices = self.dialect.rare_scalars if self.chance(self.rare_share) else COMMON_SCALARS
        return self.pick([scalar for scalar in choices if not (whole and is_float(scalar))])

    def typed(self, term: str) -> str:
        return f"({term} + (int)0)" if Rewrite.TYPED_LITERALS in self.rewrite else term

    def opaque(self, literal: str, is_real: bool = False) -> str:
        """fxc's floats stay, since their folding in double precision is a rule to be followed."""
        if self.dialect.reference == "fxc":
            is_hidden = Rewrite.RUN_TIME in self.rewrite and (not is_real or literal.endswith("L"))
        else:
            is_hidden = Rewrite.OPAQUE in self.rewrite
        return f"({cases.input_text(1)} ? {literal} : 0)" if is_hidden else literal

    def divided(self, operator: str, term: str, sign: str = "+") -> str:
        if Rewrite.OPAQUE in self.rewrite and operator in ("/", "%", "fmod"):
            return f"({term} {sign} (int){cases.input_text(0)})"
        return term

    def converted(self, term: str, scalar: str) -> str:
        if Rewrite.OPAQUE in self.rewrite and scalar.removeprefix("min16") in ("int", "uint"):
            return f"({term} ^ ({scalar}){cases.input_text(0)})"
        return term

    def shape(self) -> str:
        return self.pick(("", "", "", "", "", "", "2", "3", "4", "2x2"))

    # Leaves

    def integer_literal(self) -> str:
        value = self.pick(LARGE_LITERALS if self.chance(0.2) else SMALL_LITERALS)
        digits = self.pick((f"{value}", f"{value}", f"{value}", f"{value:#x}", f"0{value:o}"))
        suffixes = ["u", "U", "l", "ul"] + ["ll", "ull"] * ("int64_t" in self.dialect.scalars)
        return self.opaque(digits + (self.pick(suffixes) if self.chance(0.2) else ""))

    def literal(self, whole: bool) -> str:
        if self.chance(0.04):
            return self.pick(("true", "false", "true", "false", "'a'"))
        if whole or self.chance(0.5):
            text = self.integer_literal()
        else:
            text = self.pick(REAL_LITERALS) + self.pick(("", "", "", "", "f", "f", "h", "L"))
            text = self.opaque(text, is_real=True)
        return f"(-{text})" if self.chance(0.2) else text

    def value(self, scalar: str) -> float:
        is_large = self.chance(0.2) and "16" not in scalar and scalar != "half"
        if is_float(scalar):
            return self.pick(cases.INEXACT if is_large else cases.REAL)
        if "uint" in scalar or scalar == "bool":
            return self.pick(cases.LARGE_UNSIGNED if is_large else cases.UNSIGNED)
        return self.pick(cases.LARGE_SIGNED if is_large else cases.SIGNED)

    def operand_name(self) -> str:
        """That of the next variable."""
        rounds, letter = divmod(len(self.operands), len(LETTERS))
        return LETTERS[letter] * (rounds + 1)

    def variable(self, scalar: str, shape: str, is_written: bool = False) -> str:
        storage = self.pick(self.storages)
        if is_written and storage is not Storage.RUN_TIME:
            storage = Storage.LOCAL
        if Rewrite.RUN_TIME in self.rewrite:
            storage = Storage.RUN_TIME
        values = tuple(self.value(scalar) for _ in range(component_count(shape)))
        name = self.operand_name()
        self.operands.append(Operand(name, scalar, shape, values, storage))
        return name

    def enumeration(self) -> tuple[str, list[str]]:
        name = self.new_name("E")
        base = self.pick(("", "", "", " : uint", " : int", " : uint64_t"))
        values = self.random.sample((0, 1, 2, 3, 5, 200) + (-1, -4) * ("uint" not in base), 2)
        members = ", ".join(f"{name}_{index} = {value}" for index, value in enumerate(values))
        self.declarations.append(f"enum {name}{base} {{ {members} }};")
        return name, [f"{name}_0", f"{name}_1"]

    def bit_field(self) -> str:
        """Stores to two neighbouring fields, and names one."""
        fields, values = [], []
        for field in "xy":
            if self.chance(0.2):
                scalar, members = self.enumeration()
                values.append(self.pick(members))
            else:
                wide = ["int64_t", "uint64_t"] if self.chance(self.rare_share) else []
                scalar = self.pick(["int", "uint", "int", "uint", "bool", *wide])
                values.append(self.leaf("", whole=True))
            width = self.pick((1, 2, 3, 8, 15, 31, 32))
            fields.append(f"{scalar} {field} : {width};")
        struct = self.new_name("S")
        self.declarations.append(f"struct {struct} {{ {' '.join(fields)} }};")
        name = f"s{len(self.statements)}"
        self.statements.append(
            f"{struct} {name} = ({struct})0; {name}.x = {values[0]}; {name}.y = {values[1]};"
        )
        return f"{name}.{self.pick('xy')}"

    def leaf(self, shape: str, whole: bool) -> str:
        if not shape and self.chance(self.literal_share):
            return self.literal(whole)
        if not shape and self.dialect.version >= 2017 and self.chance(0.05):
            return self.pick(self.enumeration()[1])
        if not shape and self.dialect.version >= 2021 and self.chance(0.05):
            return self.bit_field()
        return self.variable(self.scalar(whole), shape)

    # Operators and calls

    def terms(self, count: int, depth: int, shape: str, whole: bool) -> list[str]:
        """One has the shape; the others may be scalars or longer vectors."""
        others = [shape, shape, ""] + ["4"] * (shape in ("2", "3") and self.chance(0.3))
        shapes = [shape] + [self.pick(others) for _ in range(count - 1)]
        self.random.shuffle(shapes)
        return [self.term(depth, each, whole) for each in shapes]

    def unary(self, depth: int, shape: str, whole: bool) -> str:
        operator = self.pick("-+~!")
        operand = self.term(depth, shape, operator == "~" or (whole and operator != "!"))
        return f"({operator}{operand})"

    def binary(self, depth: int, shape: str, whole: bool) -> str:
        operator = self.pick(ARITHMETIC * 2 + BITWISE)
        left, right = self.terms(2, depth, shape, whole or operator in BITWISE)
        return f"({self.divided(operator, left, '-')} {operator} {self.divided(operator, right)})"

    def comparison(self, depth: int, shape: str, _: bool) -> str:
        is_logical = self.chance(0.2) and (not shape or self.dialect.version < 2021)
        left, right = self.terms(2, depth, shape, whole=False)
        return f"({left} {self.pick(('&&', '||') if is_logical else RELATIONS)} {right})"

    def choice(self, depth: int, shape: str, whole: bool) -> str:
        is_selection = shape and self.chance(0.5)
        condition = self.variable(self.pick(("bool", "bool", "int")), shape if is_selection else "")
        if_true, if_false = self.terms(2, depth, shape, whole)
        if is_selection and self.dialect.version >= 2021:
            return self.typed(f"select({condition}, {if_true}, {if_false})")
        return self.typed(f"({condition} ? {if_true} : {if_false})")

    def assignment(self, depth: int, shape: str, whole: bool) -> str:
        operator = self.pick(("", "++", "--") + ARITHMETIC + BITWISE)
        scalar = self.scalar(whole or operator in BITWISE)
        if operator in ("++", "--"):
            place = self.variable("int" if scalar == "bool" else scalar, shape, is_written=True)
            return self.pick((f"({operator}{place})", f"({place}{operator})"))
        place = self.variable(scalar, shape, is_written=True)
        value = self.term(depth, self.pick((shape, "")), operator in BITWISE)
        value = self.divided(operator, value)
        spells_bools = Rewrite.SPELLED_UPDATES in self.rewrite and scalar == "bool"
        spells_matrices = Rewrite.SPELLED_MATRIX_UPDATES in self.rewrite and "x" in shape
        if operator and (spells_bools or spells_matrices):
            return f"({place} = {place} {operator} {value})"
        return self.converted(f"({place} {operator}= {value})", scalar)

    def sequence(self, depth: int, shape: str, whole: bool) -> str:
        """Its value may be what an assignment left in its variable."""
        if self.chance(0.3):
            return f"({self.term(0, '', whole=False)}, {self.term(depth, shape, whole)})"
        name = self.operand_name()
        return f"({self.assignment(depth, shape, whole)}, {name})"

    def cast(self, depth: int, shape: str, whole: bool) -> str:
        operand = self.term(depth, self.pick((shape, shape, "", "4")), whole=False)
        scalar = self.scalar(whole)
        return self.converted(f"(({scalar}{shape}){operand})", scalar)

    def constructor(self, depth: int, shape: str, whole: bool) -> str:
        parts = [self.term(depth - 1, "", whole=False) for _ in range(component_count(shape))]
        scalar = self.scalar(whole)
        return self.converted(f"{scalar}{shape}({', '.join(parts)})", scalar)

    def swizzle(self, depth: int, shape: str, whole: bool) -> str:
        source = self.pick(("", "2", "4"))
        letters = "xyzw"[: component_count(source)]
        chosen = "".join(self.pick(letters) for _ in range(component_count(shape)))
        is_indexed = source and not shape and self.chance(0.3)
        access = f"[{letters.index(chosen)}]" if is_indexed else f".{chosen}"
        vector = f"({self.term(depth, source, whole)}){access}"
        return f"{self.scalar(whole)}2x2({vector})" if shape == "2x2" else vector

    def intrinsic(self, depth: int, shape: str, whole: bool) -> str:
        table = self.pick((NUMERIC_INTRINSICS, BIT_INTRINSICS if whole else FLOAT_INTRINSICS))
        name = self.pick(list(table))
        if table is BIT_INTRINSICS and shape == "2x2":
            name, table = "abs", NUMERIC_INTRINSICS
        terms = self.terms(table[name], depth, shape, whole)
        if name == "clamp" and Rewrite.SPELLED_CLAMPS in self.rewrite:
            return f"min(max({terms[0]}, {terms[1]}), {terms[2]})"
        arguments = ", ".join(self.divided(name, term) for term in terms)
        minds_type = name in ("reversebits", "firstbithigh")
        return f"{name}({self.typed(arguments) if minds_type else arguments})"

    def factors(self, depth: int, whole: bool) -> list[str]:
        return [self.term(depth, shape, whole) for shape in self.random.sample(("2", "2x2"), 2)]

    def call_with_output(self, depth: int, shape: str) -> str:
        output = self.variable(self.pick(("float", "float", self.scalar())), shape, is_written=True)
        call = f"{self.pick(('modf', 'frexp'))}({self.term(depth, shape, whole=False)}, {output})"
        return self.pick((call, f"({call}, {output})"))

    def special_intrinsic(self, depth: int, shape: str, whole: bool) -> str:
        """Those whose result has another type or shape than their arguments."""

        def call(name: str, count: int, shape: str, whole: bool) -> str:
            return f"{name}({', '.join(self.term(depth, shape, whole) for _ in range(count))})"

        def reinterpreted(name: str, whole: bool) -> str:
            return f"{name}({self.typed(self.term(depth, shape, whole))})"

        def bits_of(scalar: str) -> str:
            return f"({scalar}{shape}){self.term(depth, shape, whole=False)}"

        vector = self.pick("234")
        forms: list[Callable[[], str]] = [
            lambda: f"sign({self.typed(self.term(depth, shape, False))})",
            lambda: call(self.pick(TESTS), 1, shape, False),
            lambda: reinterpreted(self.pick(("asint", "asuint")), self.chance(0.8)),
            lambda: f"asint({bits_of('uint')})",
        ]
        if not shape:
            forms.append(lambda: call(self.pick(("any", "all")), 1, self.shape(), False))
            forms.append(lambda: call(self.pick(("dot", "mul")), 2, vector, whole))
        if shape == "2x2":
            forms.append(lambda: call("transpose", 1, shape, whole))
            forms.append(lambda: call("mul", 2, shape, whole))
        if not whole and not shape:
            forms.append(lambda: call("length", 1, vector, False))
            forms.append(lambda: call("distance", 2, vector, False))
            forms.append(lambda: call("determinant", 1, "2x2", False))
        if not whole and shape in ("2", "3", "4"):
            forms.append(lambda: call("faceforward", 3, shape, False))
            forms.append(lambda: call("normalize", 1, shape, False))
            forms.append(lambda: call("cross" if shape == "3" else "reflect", 2, shape, False))
        if not whole:
            exponent = self.pick((2, 3, 4, 5, 7, 12, 16, -1, -2, -3, 0, 1, 0.5, 2.0))
            forms.append(lambda: f"pow({self.term(depth, shape, False)}, {exponent})")
        if shape == "2":
            forms.append(lambda: f"mul({', '.join(self.factors(depth, whole))})")
        if shape == "4":
            forms.append(lambda: call("dst", 2, shape, whole))
            forms.append(lambda: call("D3DCOLORtoUBYTE4", 1, shape, False))
        if not whole and shape == "4":
            forms.append(lambda: call("lit", 3, "", False))
        if not whole and shape != "2x2":
            forms.append(lambda: self.call_with_output(depth, shape))
            forms.append(lambda: f"f16tof32({call('f32tof16', 1, shape, False)})")
        return self.pick(forms)()

    def term(self, depth: int, shape: str, whole: bool) -> str:
        if depth <= 0 or self.chance(0.15):
            return self.leaf(shape, whole)
        forms = [self.binary] * 6 + [self.intrinsic] * 4 + [self.unary, self.comparison] * 2
        forms += [self.choice, self.assignment, self.cast, self.constructor, self.swizzle]
        forms += [self.special_intrinsic] * 2 + [self.sequence]
        return self.pick(forms)(depth - 1, shape, whole)

    def overloaded_call(self) -> str:
        name = self.new_name("pick")
        shapes = [self.pick(("", "", "", "2", "4")) for _ in range(self.pick((1, 2, 2, 3)))]
        direction = self.pick(("", "", "", "", "out ", "inout "))  # Of the first parameter.
        signatures = set()
        for _ in range(self.pick((2, 2, 3, 4))):
            shared = self.scalar() if self.chance(0.6) else None
            signatures.add(
                tuple(
                    (shared or self.scalar())
                    + (self.pick(("", "1", "2", "3", "4", "2x2")) if self.chance(0.15) else shape)
                    for shape in shapes
                )
            )
        for number, signature in enumerate(sorted(signatures), 1):
            parameters = ", ".join(f"{kind} p{index}" for index, kind in enumerate(signature))
            body = f"p0 = 0; return {number};"
            self.declarations.append(f"uint {name}({direction}{parameters}) {{ {body} }}")
        arguments = [self.leaf(shape, whole=False) for shape in shapes]
        if direction:
            arguments[0] = self.variable(self.scalar(), shapes[0], is_written=True)
        return f"{name}({', '.join(arguments)})"

    def case(self) -> Case:
        purpose = self.random.random()
        scalar, shape = "uint", ""
        if purpose < 0.1:
            expression = self.overloaded_call()
        elif purpose < 0.3:
            self.literal_share = 0.2
            asked = self.shape()
            term = self.term(self.pick((1, 1, 2)), asked, self.chance(0.4))
            expression = f"{kind_function(asked)}({term})"
        else:
            whole, shape = self.chance(0.5), self.shape()
            sinks = ["float", "int", "uint", "double", "int64_t"] if whole else ["float"] * 6
            sinks += ["float", "int", "uint", "double"]
            scalar = self.pick([sink for sink in sinks if sink in self.dialect.scalars])
            expression = self.term(self.pick((1, 1, 2, 2, 3)), shape, whole)
        declarations, statements = " ".join(self.declarations), " ".join(self.statements)
        operands = tuple(self.operands)
        if Rewrite.FULL_PRECISION in self.rewrite:
            expression = expression.replace("min16", "")
            operands = tuple(replace(x, scalar=x.scalar.replace("min16", "")) for x in operands)
        return Case(self.seed, declarations, operands, statements, expression, scalar, shape)
