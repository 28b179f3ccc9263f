"""Prints a program that reads random members of random classes, in a kernel and on the host.

Usage: random_captures.py SEED COUNT
"""

import random
import sys

NUMBERS = ["char", "short", "int", "long", "float", "double"]
# Members that cannot cross, and must not stand in the way of the others.
BYSTANDERS = [
    "std::string {} = std::string(40, 'x');",
    "std::vector<int> {} = std::vector<int>(3);",
    "long double {} = 1;",
    "std::function<void()> {};",
]
PREAMBLE = """#include "check.hpp"
#include <kiln/kiln.hpp>
#include <array>
#include <functional>
#include <numeric>
#include <string>
#include <vector>
static const int referred[] = {11, 12, 13};
"""


class Classes:
    """Each class has a list of reads, with `@` for the object and `i` for 0 or 1."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = 0
        self.reads = {}
        self.ancestors = {}
        self.finals = set()

    def fresh(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def values(self, count):
        return ", ".join(str(self.random.randrange(1, 100)) for _ in range(count))

    def member(self, owner):
        name, number, one = self.fresh("m"), self.random.choice(NUMBERS), self.values(1)
        three = self.values(3)
        choices = [
            (f"{number} {name} = {one};", [f"@.{name}"]),
            (f"{number} {name}[3] = {{{three}}};", [f"@.{name}[i + 1]", f"*(@.{name} + 2 - i)"]),
            (
                f"std::array<{number}, 3> {name} = {{{three}}};",
                [f"@.{name}[i]", f"std::accumulate(@.{name}.begin(), @.{name}.end() - i, 0.)"],
            ),
            (f"unsigned {name} : {self.random.randrange(7, 20)} = {one};", [f"@.{name}"]),
            (f"const int& {name} = referred[{self.random.randrange(3)}];", [f"@.{name}"]),
            (
                f"{number} {name} = {one}, {name}b = {self.values(1)};",
                [f"(&@.{name})[i]", f"(i ? @.{name} : @.{name}b)"],
            ),
            (
                f"{number} {name} = {one}; {number} {owner}::* {name}p = &{owner}::{name};",
                [f"@.*@.{name}p"],
            ),
            (self.random.choice(BYSTANDERS).format(name), []),
        ]
        if self.reads:
            inner = self.random.choice(list(self.reads))
            reads = [each.replace("@", f"@.{name}") for each in self.reads[inner]]
            choices.append((f"{inner} {name};", reads))
        return self.random.choice(choices)

    def add(self):
        name, is_final = self.fresh("c"), self.random.random() < 0.3
        bases, ancestors, reads = [], {name}, []
        for base in self.random.sample(list(self.reads), min(2, len(self.reads))):
            if base in self.finals or ancestors & self.ancestors[base]:
                continue
            bases.append(self.random.choice(["", "virtual " * is_final]) + base)
            ancestors |= self.ancestors[base]
            reads += self.reads[base]
        lines = [f"struct {name}{' final' * is_final}{' : ' * bool(bases)}{', '.join(bases)} {{"]
        if self.random.random() < 0.3:
            lines.append(f"virtual void {self.fresh('f')}() {{}}")
        for _ in range(self.random.randrange(1, 5)):
            declaration, more = self.member(name)
            lines.append(declaration)
            reads += more
        self.reads[name] = self.random.sample(reads, min(5, len(reads)))
        self.ancestors[name] = ancestors
        if is_final:
            self.finals.add(name)
        print("\n  ".join(lines) + "\n};")


def main(seed, count):
    classes = Classes(seed)
    print(PREAMBLE)
    for _ in range(count):
        classes.add()
    print("int main() {\n  auto out = kiln::zeros<double>(2);")
    for name, reads in classes.reads.items():
        total = "".join(f" + {k + 1}. * ({each})" for k, each in enumerate(reads))
        print(f"""  {{
    const {name} object{{}};
    const auto read = [&](kiln::index_t i) {{ return 0.{total.replace("@", "object")}; }};
    kiln::parallel_for(2, [&](kiln::index_t i) {{ out(i) = read(i); }});
    CHECK_EQ(kiln::to_host(out), std::vector{{read(0), read(1)}});
  }}""")
    print("}")


main(int(sys.argv[1]), int(sys.argv[2]))
