"""Prints a program that passes values of random nested types. Usage: SEED COUNT.

Each kernel reads every scalar of its arguments through C++'s own accessors, so the test shares no
knowledge of layouts with Kiln.
"""

import random
import sys
from dataclasses import dataclass

PROLOGUE = """\
#include <kiln/kiln.hpp>
#include "check.hpp"
#include <array>
#include <chrono>
#include <complex>
#include <optional>
#include <span>
#include <tuple>
enum class level : short {};
struct nothing {};
struct bits { unsigned low : 3; int high : 20; };
static int* pool;
"""


@dataclass
class Value:
    type: str
    literal: str
    reads: list[tuple[str, float]]  # an expression, with @ for the value, and what it must give


def nested(access: str, inner: Value) -> list[tuple[str, float]]:
    return [(text.replace("@", access), expected) for text, expected in inner.reads]


class Generator:
    def __init__(self, seed: int):
        self.random = random.Random(seed)
        self.structs: list[str] = []

    def leaf(self):
        """Returns a function that makes values of one type."""
        sized = lambda name, low, high: lambda _: self.number(name, low, high)  # noqa: E731
        return self.random.choice([
            sized("bool", 0, 1),
            sized("std::int8_t", -128, 127),
            sized("std::uint16_t", 0, 65535),
            sized("int", -(2**31) + 1, 2**31 - 1),
            sized("long", -(2**52), 2**52),
            lambda n: self.made("__int128_t", f"__int128_t({n}) << 70", ("long(@ >> 70)", n)),
            sized("float", -(2**24), 2**24),
            sized("double", -(2**52), 2**52),
            sized("level", -30000, 30000),
            sized("kiln::float16", -2048, 2048),
            lambda n: Value("nothing", "nothing{}", []),
            lambda n: Value("bits", f"bits{{5, {-n}}}", [("@.low", 5), ("@.high", -n)]),
            lambda n: Value("int*", f"(pool + {n})", [("*@", n)]),
            lambda n: self.made("std::complex<float>", f"{n}, 3", ("@.real()", n), ("@.imag()", 3)),
            lambda n: self.made("std::chrono::microseconds", f"{n}", ("@.count()", n)),
            lambda n: self.made("std::span<int>", f"pool, {n}", ("@.back()", n - 1)),
            lambda n: self.made(
                "kiln::view<const int, 2>", f"pool, 2, {n}", ("@(1, 0)", n), ("@.size()", 2 * n)
            ),
        ])  # fmt: skip

    def number(self, name: str, low: int, high: int) -> Value:
        number = self.random.randint(low, high)
        return Value(name, f"{name}({number})", [("@", number)])

    @staticmethod
    def made(name: str, arguments: str, *reads: tuple[str, float]) -> Value:
        return Value(name, f"{name}({arguments})", list(reads))

    def maker(self, depth: int):
        """Returns a function that makes values of one type, nested `depth` deep at most."""
        if depth == 0 or self.random.random() < 0.15:
            leaf = self.leaf()
            return lambda: leaf(self.random.randint(1, 30))
        kind = self.random.choice(["tuple", "pair", "struct", "struct", "array", "optional"])
        if kind == "optional":
            payload = self.maker(depth - 1)
            return lambda: self.optional(payload())
        if kind == "array":
            members = [self.maker(depth - 1)] * self.random.choice([1, 2, 3, 17][: 5 - depth])
        else:
            count = 2 if kind == "pair" else self.random.randint(1, 4)
            members = [self.maker(depth - 1) for _ in range(count)]

        types = [member().type for member in members]
        name, access = f"std::{kind}<{', '.join(types)}>", "std::get<{}>(@)"
        if kind == "array":
            name = f"std::array<{types[0]}, {len(types)}>"
        elif kind == "struct":
            name, access = f"struct{len(self.structs)}", "@.m{}"
            fields = " ".join(f"{each} m{i};" for i, each in enumerate(types))
            alignment = self.random.choice(["", "", "", "alignas(32) "])
            self.structs.append(f"struct {alignment}{name} {{ {fields} }};")
        return lambda: self.aggregate(name, access, [member() for member in members])

    @staticmethod
    def aggregate(name: str, access: str, values: list[Value]) -> Value:
        reads = [read for i, each in enumerate(values) for read in nested(access.format(i), each)]
        return Value(name, f"{name}{{{', '.join(each.literal for each in values)}}}", reads)

    def optional(self, payload: Value) -> Value:
        name = f"std::optional<{payload.type}>"
        if self.random.random() < 0.3:
            return Value(name, f"{name}()", [("@.has_value()", 0)])
        reads = [("@.has_value()", 1), *nested("(*@)", payload)]
        return Value(name, f"{name}(std::in_place, {payload.literal})", reads)


def case(index: int, values: list[Value]) -> str:
    reads = [read for i, value in enumerate(values) for read in nested(f"a{i}", value)]
    parameters = "".join(f", {value.type} a{i}" for i, value in enumerate(values))
    arguments = "".join(f", a{i}" for i in range(len(values)))
    launches = [f"(kernel{index}, ", f'("kernel{index}", ', f'<"kernel{index}">(']
    return "\n".join([
        f"[[kiln::kernel]] void kernel{index}(kiln::view<double> out{parameters}) {{",
        *(f"  out({i}) = static_cast<double>({text});" for i, (text, _) in enumerate(reads)),
        f"}}\nstatic void case{index}() {{",
        *(f"  const auto a{i} = {value.literal};\n  kiln::check_round_trip(a{i});"
          for i, value in enumerate(values)),
        f"  const std::vector<double> expected = {{{', '.join(f'{n}.0' for _, n in reads)}}};",
        "  std::vector<double> out(expected.size());",
        *(f"  kiln::launch{start}{{}}, kiln::out(out){arguments});\n  CHECK_EQ(out, expected);"
          for start in launches),
        "}",
    ])  # fmt: skip


def main() -> None:
    generator, count = Generator(int(sys.argv[1])), int(sys.argv[2])
    cases = [case(i, [generator.maker(depth)() for depth in (1, 3)]) for i in range(count)]
    print(PROLOGUE, *generator.structs, *cases, sep="\n")
    print(
        f"int main() {{\n  auto numbers = kiln::to_device<int>({{{str(list(range(64)))[1:-1]}}});"
    )
    print("  pool = numbers.data();", *(f"  case{i}();" for i in range(count)), "}", sep="\n")


main()
