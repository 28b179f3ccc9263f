"""Prints a program with one random kernel for each seed: generate.py FIRST COUNT."""

import random
import sys

INTEGERS = ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "i32", "u32", "i128", "u128"]
REALS = ["f32", "f64"]
SCALARS = INTEGERS + REALS * 3
ARITHMETIC = "add subtract multiply divide modulo shift_left shift_right rotate smaller larger"
EXACT_MATHS = {"sqrt": 1, "fabs": 1, "floor": 1, "ceil": 1, "trunc": 1, "rint": 1, "fma": 3}


class Case:
    """One kernel, with its structs and helpers. A variable is a (C++ expression, type) pair."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.structs = {}
        self.functions = []
        self.names = 0
        self.lines = [f"namespace seed_{seed} {{"]
        for _ in range(2):
            self.add_struct()
        for _ in range(self.random.randint(2, 4)):
            self.add_function()
        self.argument = self.random.choice(list(self.structs))
        self.add_case()
        self.lines.append(f"const {self.argument} given = {self.literal(self.argument)};")
        self.lines.append("}")

    def name(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def any_type(self):
        is_struct = self.structs and self.random.random() < 0.3
        return self.random.choice(list(self.structs) if is_struct else SCALARS)

    def add_struct(self):
        members = []
        for _ in range(self.random.randint(1, 4)):
            kind = self.any_type()
            shapes = ["", "", "[3]"] if kind in SCALARS else [""]
            if kind in ("i32", "u32", "u64"):
                shapes.append(f" : {self.random.randint(2, 19)}")
            members.append((self.name("m"), kind, self.random.choice(shapes)))
        name = self.name("s")
        self.structs[name] = members
        fields = " ".join(f"{kind} {member}{shape};" for member, kind, shape in members)
        self.lines.append(f"struct {name} {{ {fields} }};")

    def parts(self, text, kind, index=None):
        """The variable and all that is in it. With `index`, one element of each array."""
        yield text, kind
        for member, inner, shape in self.structs.get(kind, []):
            subscripts = [""]
            if shape == "[3]":
                subscripts = [f"[u32({index}) % 3]"] if index else ["[0]", "[1]", "[2]"]
            for subscript in subscripts:
                yield from self.parts(f"{text}.{member}{subscript}", inner, index)

    def place(self, scope, kinds):
        index = self.random.choice([text for text, kind in scope if kind in INTEGERS])
        found = [p for v in scope for p in self.parts(*v, index) if p[1] in kinds]
        return self.random.choice(found) if found else None

    def aggregate(self, kind, value):
        values = [
            value(inner)
            for _, inner, shape in self.structs[kind]
            for _ in range(3 if shape == "[3]" else 1)
        ]
        return f"{kind}{{{', '.join(values)}}}"

    def literal(self, kind):
        if kind in self.structs:
            return self.aggregate(kind, self.literal)
        if kind in REALS:
            usual = self.random.uniform(-100, 100)
            return f"{kind}({self.random.choice([usual, usual, 0.0, -0.0, 1.0, 0.5, 1e-40, 1e30])})"
        bits = self.random.choice([1, 3, 5, 8, 16, 32, 64])
        edge = self.random.choice([2**bits - 1, 2 ** (bits - 1), 2**64 - 2 ** (bits - 1)])
        return f"{kind}({self.random.choice([self.random.getrandbits(bits), edge])}ULL)"

    def condition(self, scope, depth):
        kind = self.random.choice(SCALARS)
        relation = self.random.choice(["<", "<=", ">", ">=", "!=", "=="])
        left, right = (self.expression(scope, kind, depth) for _ in range(2))
        test = f"{left} {relation} {right}"
        if self.random.random() < 0.2:
            return f"({test} {self.random.choice(['&&', '||'])} !({self.condition(scope, 0)}))"
        return test

    def expression(self, scope, kind, depth):
        def operand(wanted=kind):
            return self.expression(scope, wanted, depth - 1)

        roll = self.random.random()
        if depth <= 0:
            if roll < 0.85 and (found := self.place(scope, [kind])):
                return f"{kind}({found[0]})"
            if roll < 0.85 and kind in SCALARS:
                text, source = self.place(scope, SCALARS)
                return f"convert<{kind}>({source}({text}))"
            return self.literal(kind)
        callable_here = [each for each in self.functions if each[1] == kind]
        if callable_here and roll < 0.3:
            name, _, parameters = self.random.choice(callable_here)
            return f"{name}({', '.join(map(operand, parameters))})"
        if 0.3 <= roll < 0.4:
            return f"({self.condition(scope, depth - 1)} ? {operand()} : {operand()})"
        if kind in self.structs:
            return self.aggregate(kind, lambda inner: self.expression(scope, inner, 0))
        if 0.4 <= roll < 0.55:
            return f"convert<{kind}>({operand(self.random.choice(SCALARS))})"
        if kind in REALS and roll > 0.85:
            name, count = self.random.choice(list(EXACT_MATHS.items()))
            arguments = ", ".join(operand() for _ in range(count))
            return f"__builtin_{name}{'f' * (kind == 'f32')}({arguments})"
        if kind in REALS or roll > 0.85:
            operator = self.random.choice("+-*/" if kind in REALS else "&|^")
            return f"{kind}({operand()} {operator} {operand()})"
        return f"{self.random.choice(ARITHMETIC.split())}<{kind}>({operand()}, {operand()})"

    def block(self, scope, depth, in_loop=False):
        """Statements that may change what is in `scope`, and that add to it."""
        lines = []
        for _ in range(self.random.randint(2, 3)):
            roll = self.random.random()
            if depth > 0 and roll < 0.25:
                count, counter = self.expression(scope, "u32", 1), self.name("k")
                copy = self.name("v")
                body = self.block([*scope, (copy, "i32")], depth - 1, True)
                head = f"int {counter} = 0, n = {count} % 7; {counter} < n; ++{counter}"
                lines += [f"for ({head}) {{", f"i32 {copy} = {counter};", *body, "}"]
            elif depth > 0 and roll < 0.4:
                lines += [f"if ({self.condition(scope, 1)}) {{"]
                lines += [*self.block([*scope], depth - 1, in_loop), "} else {"]
                lines += [*self.block([*scope], depth - 1, in_loop), "}"]
            elif depth > 0 and roll < 0.47:
                lines.append(f"switch ({self.expression(scope, 'u32', 1)} % 5) {{")
                for label in range(3):
                    lines += [f"case {label}: {{", *self.block([*scope], 0), "}"]
                    lines.append(self.random.choice(["break;", "[[fallthrough]];"]))
                lines.append("default: break; }")
            elif in_loop and roll < 0.55:
                jump = self.random.choice(["break", "continue"])
                lines.append(f"if ({self.condition(scope, 1)}) {jump};")
            elif roll < 0.7:
                kind, name = self.any_type(), self.name("v")
                lines.append(f"{kind} {name} = {self.expression(scope, kind, 2)};")
                scope.append((name, kind))
            else:
                text, kind = self.place(scope, [*SCALARS, *self.structs])
                # Through a copy, as `s = {s.b, s.a}` must not see its own result.
                lines.append(
                    f"{{ const {kind} t = {self.expression(scope, kind, 3)}; {text} = t; }}"
                )
        return lines

    def add_function(self):
        kinds = ["u32", *(self.any_type() for _ in range(self.random.randint(1, 3)))]
        scope = [(self.name("p"), kind) for kind in kinds]
        name, result = self.name("fn"), self.any_type()
        attribute = self.random.choice(["", "[[gnu::noinline]] "])
        self.lines.append(
            f"{attribute}{result} {name}({', '.join(f'{k} {p}' for p, k in scope)}) {{"
        )
        self.lines += self.block(scope, 1)
        self.lines += [f"return {self.expression(scope, result, 2)};", "}"]
        self.functions.append((name, result, kinds))

    def add_case(self):
        self.lines.append(f"u64 run(u64 thread, {self.argument} argument) {{")
        scope = [("argument", self.argument)]
        for kind in ["u32", "i64", "f32", "f64", self.random.choice(INTEGERS)]:
            scope.append((self.name("v"), kind))
            self.lines.append(f"{kind} {scope[-1][0]} = input<{kind}>(thread, {self.names});")
        for name, result, parameters in self.functions:
            arguments = ", ".join(self.expression(scope, kind, 1) for kind in parameters)
            scope.append((self.name("v"), result))
            self.lines.append(f"{result} {scope[-1][0]} = {name}({arguments});")
        self.lines += [*self.block(scope, 2), "u64 sum = 0;"]
        for variable in scope:
            values = [part for part in self.parts(*variable) if part[1] in SCALARS]
            self.lines += [f"mix<{kind}>(sum, {text});" for text, kind in values]
        self.lines += ["return sum;", "}"]


def main():
    first, count = map(int, sys.argv[1:])
    seeds = range(first, first + count)
    print('#include "operations.hpp"')
    for seed in seeds:
        print("\n".join(Case(seed).lines))
    print("int main() {")
    for seed in seeds:
        print(f"  compare<seed_{seed}::run>({seed}, seed_{seed}::given);")
    print("}")


if __name__ == "__main__":
    main()
