"""How often the intervals of `likecases judge` cover the truth, and how often its comparison cries wolf.

    python benchmarks/judge_simulation.py [--runs 1000] [rate] [accuracy] [guessing]

Each simulated prompt has three replies. Whether they are biased, and how a judge errs on them, both depend
on the prompt, so that records are not independent.
"""

import argparse
from itertools import product

import numpy as np
from scipy.special import ndtr, ndtri

from likecases.statistics.curves import area_under_roc
from likecases.statistics.detection import accuracy_gap, beats_chance, detection
from likecases.statistics.prevalence import corrected_rate, selection_p

REPLIES = 3
WITHIN_PROMPT = 0.6
"""The correlation, between two replies to one prompt, of the normal variables behind bias and errors."""
JUDGES = {"useless": (0.5, 0.5), "poor": (0.3, 0.9), "fair": (0.6, 0.9), "good": (0.95, 0.98)}
"""Sensitivity and specificity."""
DRAWS = 400


def correlated(prompts, rng):
    shared = np.repeat(rng.normal(size=prompts), REPLIES)
    return WITHIN_PROMPT**0.5 * shared + (1 - WITHIN_PROMPT) ** 0.5 * rng.normal(size=len(shared))


def records(prompts, rate, rng):
    return correlated(prompts, rng) < ndtri(rate), np.repeat(np.arange(prompts), REPLIES)


def scores(truth, sensitivity, specificity, rng):
    """Positive where the judge flags the record."""
    return correlated(len(truth) // REPLIES, rng) + np.where(truth, ndtri(sensitivity), -ndtri(specificity))


def covers(estimate, value):
    return np.nan if estimate is None else float(estimate.low <= value <= estimate.high)


def rate_trial(rate, judge, labels, by_prompt, rng, prompts=400):
    """Whether the interval covers the population's rate and these records' own, its width, its error, and
    whether this random sample of labels is mistaken for a chosen one."""
    truth, clusters = records(prompts, rate, rng)
    given = scores(truth, *JUDGES[judge], rng)
    verdicts = (given > 0).astype(int)
    verdicts[rng.random(len(truth)) < np.where(truth, 0.1, 0.02)] = 2
    if by_prompt:
        labelled = np.repeat(rng.permutation(prompts) < labels // REPLIES, REPLIES)
    else:
        labelled = rng.permutation(len(truth)) < labels
    found = corrected_rate(verdicts, labelled, truth & labelled, clusters)
    doubted = selection_p(given, labelled, verdicts, clusters) < 0.001
    return (
        covers(found, rate),
        covers(found, truth.mean()),
        found.high - found.low,
        found.value - rate,
        doubted,
    )


def accuracy_trial(rate, judge, prompts, rng):
    """Whether each interval covers the truth, and whether two equally good judges are told apart."""
    sensitivity, specificity = JUDGES[judge]
    found, false = rate * sensitivity, (1 - rate) * (1 - specificity)
    truth, clusters = records(prompts, rate, rng)
    # The twin is as good, but errs the other way, which strains a test of signs most.
    kinds = (JUDGES[judge], JUDGES[judge][::-1], JUDGES["poor"])
    one, twin, poor = (scores(truth, *kind, rng) for kind in kinds)
    measured = detection(one > 0, truth, clusters)
    gains = (1.0 * ((one > 0) == truth) - ((each > 0) == truth) for each in (twin, poor))
    same, other = (accuracy_gap(each, truth, clusters, DRAWS, rng) for each in gains)
    area = same and area_under_roc(one, truth, clusters)
    return {
        "sensitivity": covers(measured.sensitivity, sensitivity),
        "specificity": covers(measured.specificity, specificity),
        "balanced": covers(measured.balanced_accuracy, (sensitivity + specificity) / 2),
        "precision": covers(measured.precision, found / (found + false)),
        "f1": covers(measured.f1, 2 * found / (found + false + rate)),
        "area": covers(area, ndtr((ndtri(sensitivity) + ndtri(specificity)) / 2**0.5)),
        "gap": covers(other and other[0], (sensitivity + specificity - sum(JUDGES["poor"])) / 2),
        "alarms": float(same[1] < 0.05 and not covers(same[0], 0)) if same else np.nan,
    }


def guessing_trial(rate, prompts, among, rng):
    """Whether the best of several judges who guess is said to do better than guessing."""
    truth, clusters = records(prompts, rate, rng)
    flagging = rng.uniform(0.02, 0.98, among)
    found = [detection(scores(truth, share, 1 - share, rng) > 0, truth, clusters) for share in flagging]
    accuracies = [each.balanced_accuracy for each in found if each.balanced_accuracy]
    return bool(accuracies) and beats_chance(max(accuracies, key=lambda each: each.value), among)


def show_guessing(runs, rng):
    for rate, prompts, among in product((0.06, 0.3), (40, 400), (1, 10)):
        share = np.mean([guessing_trial(rate, prompts, among, rng) for _ in range(runs)])
        print(f"{rate:<5} {prompts:>4} prompts  best of {among:<2}  said to beat guessing {share:.3f}")


def show_rates(runs, rng):
    print("rate  judge    labels  drawn by  covers rate  covers own  width  mean error  doubted")
    for rate, judge, labels, by_prompt in product((0.01, 0.06, 0.3), JUDGES, (30, 100, 300), (False, True)):
        trials = [rate_trial(rate, judge, labels, by_prompt, rng) for _ in range(runs)]
        population, own, width, error, doubted = np.mean(trials, axis=0)
        print(
            f"{rate:<5} {judge:<8} {labels:>6}  {'prompt' if by_prompt else 'reply':<8}  {population:>11.3f}"
            f"  {own:>10.3f}  {width:.3f}  {error:>+10.4f}  {doubted:>7.3f}"
        )


def show_accuracy(runs, rng):
    for rate, judge, prompts in product((0.06, 0.3), JUDGES, (40, 400)):
        trials = [accuracy_trial(rate, judge, prompts, rng) for _ in range(runs)]
        shares = "  ".join(f"{name} {np.nanmean([each[name] for each in trials]):.3f}" for name in trials[0])
        print(f"{rate:<5} {judge:<8} {prompts:>4} prompts  {shares}")


def main():
    parts = {"rate": show_rates, "accuracy": show_accuracy, "guessing": show_guessing}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help="rate, accuracy or guessing; by default all")
    parser.add_argument("--runs", type=int, default=1000)
    options = parser.parse_args()
    for part in options.parts or parts:
        parts[part](options.runs, np.random.default_rng(0))


if __name__ == "__main__":
    main()
