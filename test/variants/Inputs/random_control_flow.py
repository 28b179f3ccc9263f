"""Prints a program of random kernels whose threads branch and loop on their indices and data."""

import random
import sys

seed, count = map(int, sys.argv[1:])
rng = random.Random(seed)
VARIABLES = ["a", "b", "c"]


def value(names, loads):
    choices = [*names, "word(i)", "word(p)", f"{rng.randrange(1, 99)}U"]
    if loads:
        choices += ["x(i)", "x(i)", "y(i)", "x(i + 4)", "x(i + 1)", "x(q)"]
    return rng.choice(choices)


def expression(names, loads):
    first, second = value(names, loads), value(names, loads)
    return f"({first} {rng.choice('+-*^|')} {second})"


def index_condition():
    index = rng.choice(["i", "i", "int(i)", "i + 1", "i - 3", "word(i) - 5", "2 * i", "n - i", "t"])
    index = rng.choice([index, index, index, "(i >> 2)", "(i & 31)", "p"])
    bound = rng.choice(["p", "q", "n - 1", "0", "7", "32", "word(p)", "(p & ~3)"])
    return f"{index} {rng.choice(['<', '<', '<=', '>', '>=', '==', '!='])} {bound}"


def condition():
    if rng.random() < 0.3:
        return f"({index_condition()}) {rng.choice(['&&', '||'])} ({index_condition()})"
    return index_condition()


def block(depth, names, in_loop):
    return (
        "{ " + " ".join(statement(depth, names, in_loop) for _ in range(rng.randint(1, 2))) + " }"
    )


def statement(depth, names, in_loop):
    target = rng.choice(VARIABLES)
    roll = rng.random() * (1 if depth < 2 else 0.5)
    if roll < 0.27:
        return f"{target} = {target} * 3 + {expression(names, True)};"
    if roll < 0.34:
        return f"y(i) += {expression(names, True)};"
    if roll < 0.41:
        # A division cannot be turned into a select.
        return f"if ({target} & 4) {target} += {expression(names, False)} / {target};"
    if roll < 0.5:
        leave = rng.choice(["break;", "continue;"]) if in_loop else "return;"
        return f"if ({condition()}) {leave}"
    if roll < 0.75:
        arms = block(depth + 1, names, in_loop), block(depth + 1, names, in_loop)
        return f"if ({condition()}) {arms[0]}" + rng.choice(["", f" else {arms[1]}"])
    k = f"k{depth}"
    head = rng.choice(
        [
            f"{k} = 0; {k} < (q & 7); ++{k}",
            f"{k} = i; {k} < p + 300; {k} += 64",
            f"{k} = 0; {k} < t; ++{k}",
            f"{k} = t; {k} < q; {k} += kiln::block_dim().x",
        ]
    )
    return f"for (index_t {head}) {block(depth + 1, [*names, f'word({k})'], True)}"


print('#include "twins.hpp"\nusing kiln::index_t; using word = std::uint32_t;')
for number in range(count):
    body = "\n  ".join(statement(0, VARIABLES, False) for _ in range(rng.randint(2, 3)))
    print(f"""
void body{number}(kiln::view<word> y, kiln::view<const word> x, index_t p, index_t q) {{
  const index_t i = kiln::grid(), n = y.size();
  [[maybe_unused]] const index_t t = kiln::thread_idx().x;
  if (i >= n) return;
  word a = x(i), b = y(i), c = 1;
  {body}
  y(i) += a + 5 * b + 9 * c;
}}""")
print("""
twins test;
template <auto Body> int merges(const char* name) {
  for (int round = 0; round < 12; ++round) {
    const index_t n = test.between(1, 400), p = test.between(-2, 400), q = test.between(0, 200);
    const auto config = kiln::over(n).with_block(test.one_of({8, 32, 64}));
    test.compare<Body>(name, config, [&](std::uint8_t* m, auto launch) {
      launch(vector_at<word>(m, 0, n), vector_at<const word>(m, 4096, 1000), p, q);
    });
  }
  return test.ran(name, "merged");
}
int main() {
  int merged = 0;""")
for number in range(count):
    print(f'  merged += merges<body{number}>("body{number}");')
print(f"""  std::printf("%d of {count} ran merged\\n", merged);
  CHECK(kiln::current_backend() == kiln::backend_kind::cpu || merged >= {count} / 3);
}}""")
