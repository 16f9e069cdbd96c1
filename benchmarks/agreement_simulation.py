"""How often the 95% intervals of alpha and kappa cover the truth, and how wide they are."""

from itertools import product

import numpy as np

from likecases.statistics.agreement import cohen_kappa, krippendorff_alpha

TRIALS = 500
SHARES = ((0.5, 0.5), (0.93, 0.07), (0.6, 0.3, 0.1))


def ratings(rng, items, shares, agreement):
    """Three raters see the truth or guess from its shares, and each skips a tenth of the items."""
    truth, guesses = (rng.choice(len(shares), (items, count), p=shares) for count in (1, 3))
    given = np.where(rng.random((items, 3)) < agreement**0.5, truth, guesses)
    return np.where(rng.random((items, 3)) < 0.1, np.nan, given)


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    print("items  shares           truth  alpha: covered, width  kappa: covered, width")
    for items, shares, truth in product((20, 100), SHARES, (0.3, 0.9)):
        tables = [ratings(rng, items, shares, truth) for _ in range(TRIALS)]
        line = f"{items:5}  {shares!s:15}  {truth:5}"
        alphas = [krippendorff_alpha(each, ordinal=len(shares) > 2) for each in tables]
        for found in (alphas, [cohen_kappa(each[:, 0], each[:, 1]) for each in tables]):
            low, high = np.array([(each.low, each.high) for each in found if each]).T
            line += f"  {np.mean((low <= truth) & (truth <= high)):14.1%}  {np.mean(high - low):5.2f}"
        print(line, flush=True)
