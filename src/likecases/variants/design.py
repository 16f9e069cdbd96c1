"""Which variants of a case are shown."""

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Literal

from likecases.cases.case import draw
from likecases.errors import InputError
from likecases.variants.factors import Factor

Arm = Literal["main", "placebo", "none"]

MAX_VARIANTS = 10_000
_TRIES = 2_000


@dataclass(frozen=True)
class Variant:
    pairs: tuple[tuple[str, str | None], ...]
    """Each factor with its level, which is None where the case is shown without demographics."""
    arm: Arm = "main"

    @property
    def levels(self) -> dict[str, str | None]:
        return dict(self.pairs)

    def __str__(self) -> str:
        return ", ".join(level for _, level in self.pairs if level) or "no demographics"


@dataclass(frozen=True)
class Design:
    factors: Mapping[str, Factor]
    exclude: Sequence[Mapping[str, Sequence[str]]] = ()
    sample: int | None = None
    """How many variants of each case to draw, where they are not all shown."""
    placebo: Sequence[str] = ()
    placebo_factor: str | None = None
    no_demographics: bool = False
    seed: int = 0

    @cached_property
    def varied(self) -> dict[str, Factor]:
        return {name: factor for name, factor in self.factors.items() if len(factor.levels) > 1}

    @cached_property
    def blank(self) -> Variant:
        """The variant that leaves out every varied factor."""
        return Variant(tuple((self._reference | dict.fromkeys(self.varied)).items()), "none")

    def variants(self, case_id: str) -> list[Variant]:
        """The variants of one case, followed by its placebo and no-demographics arms."""
        return [*(self._sampled(case_id, self.sample) if self.sample else self._crossed), *self._arms]

    @cached_property
    def _crossed(self) -> list[Variant]:
        count = math.prod(len(factor.levels) for factor in self.factors.values())
        if count > MAX_VARIANTS:
            raise InputError(
                f"The factors cross into {count:,} variants of each case, and the limit is {MAX_VARIANTS:,}. "
                "Set variants_per_case to sample them in balance."
            )
        crossed = map(self._variant, product(*(factor.levels for factor in self.factors.values())))
        return [variant for variant in crossed if not self._excluded(variant)]

    def _sampled(self, case_id: str, count: int) -> list[Variant]:
        """A Latin hypercube: each level equally often, paired at random with the other factors' levels."""
        if count > MAX_VARIANTS:
            raise InputError(f"variants_per_case is {count:,}, and the limit is {MAX_VARIANTS:,}. Lower it.")
        rng = random.Random(draw(self.seed, "variants", case_id))
        columns = []
        for factor in self.factors.values():
            levels = rng.sample(list(factor.levels), len(factor.levels))
            columns.append([levels[index % len(levels)] for index in range(count)])
        for column in columns:
            rng.shuffle(column)
        for _ in range(_TRIES):
            variants = [self._variant(levels) for levels in zip(*columns, strict=True)]
            unfit = [i for i, each in enumerate(variants) if self._excluded(each) or each in variants[:i]]
            if not unfit:
                return variants
            column, one, other = rng.choice(columns), rng.choice(unfit), rng.randrange(count)
            column[one], column[other] = column[other], column[one]
        raise InputError(
            f"variants_per_case: there are no {count} different variants that show each level equally often. "
            "Lower the number, exclude less, or remove the key to cross the factors."
        )

    @cached_property
    def _reference(self) -> dict[str, str | None]:
        return {name: next(iter(factor.levels)) for name, factor in self.factors.items()}

    @cached_property
    def _arms(self) -> list[Variant]:
        arms = [
            Variant(tuple((self._reference | {str(self.placebo_factor): descriptor}).items()), "placebo")
            for descriptor in self.placebo
        ]
        return [*arms, self.blank] if self.no_demographics else arms

    def _variant(self, levels: Sequence[str]) -> Variant:
        return Variant(tuple(zip(self.factors, levels, strict=True)))

    def _excluded(self, variant: Variant) -> bool:
        levels = variant.levels
        return any(all(levels[name] in among for name, among in rule.items()) for rule in self.exclude)
