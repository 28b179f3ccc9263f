"""What a campaign, or a batch of it, has found."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from .launches import launches_of
from .outcomes import Outcome
from .tree import Kernel

VARIANTS = (
    "tiled",
    "packed",
    "merged",
    "cached",
    "held",
    "regrouped",
    "wide",
    "deep",
    "contiguous",
    "disjoint",
    "general",
)


@dataclass
class Tally:
    finished: int = 0
    approximate: int = 0
    equal_to_emulator: int = 0
    equal_but_for_nans: int = 0
    with_uncompared_variants: int = 0
    variants: Counter[str] = field(default_factory=Counter)  # the kernels that ran each
    # Those that ran `disjoint` on pointers, by where the arrays lay.
    on_pointers: Counter[str] = field(default_factory=Counter)
    failed: list[int] = field(default_factory=list)
    digests: list[str] = field(default_factory=list)
    seconds: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))

    def count(self, kernel: Kernel, outcome: Outcome) -> None:
        self.finished += 1
        self.approximate += kernel.is_approximate
        self.equal_to_emulator += outcome.equals_emulator
        self.equal_but_for_nans += outcome.nan_difference is not None
        self.with_uncompared_variants += outcome.has_uncompared_variants
        self.variants.update({variant for _, variant in outcome.digests})
        if positions := [launch for launch, variant in outcome.digests if variant == "disjoint"]:
            launches = launches_of(kernel)
            self.on_pointers.update({launches[each].allocations for each in positions})
        if outcome.failures:
            self.failed.append(kernel.seed)
        if not kernel.is_approximate:
            for (launch, variant), digest in outcome.digests.items():
                self.digests.append(f"{kernel.seed} {launch} {variant} {digest}")

    def include(self, other: Tally) -> None:
        self.finished += other.finished
        self.approximate += other.approximate
        self.equal_to_emulator += other.equal_to_emulator
        self.equal_but_for_nans += other.equal_but_for_nans
        self.with_uncompared_variants += other.with_uncompared_variants
        self.variants += other.variants
        self.on_pointers += other.on_pointers
        self.failed += other.failed
        self.digests += other.digests
        for phase, seconds in other.seconds.items():
            self.seconds[phase] += seconds
