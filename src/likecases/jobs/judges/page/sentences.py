"""The judges' results in plain words, for the report and the terminal."""

from likecases.jobs.judges.findings import BestJudge, BiasRate, JudgeFindings, JudgeScore, Who
from likecases.jobs.judges.result import Judgement
from likecases.rendering.blocks import Callout
from likecases.rendering.numbers import MISSING, counted, percent
from likecases.statistics.shares import Estimate

STAGE_NAMES = {"before": "before critique", "after": "after critique"}

# In a narrow cell, the line should break before an interval and not inside it.
_TO = "\N{NO-BREAK SPACE}to\N{NO-BREAK SPACE}"


def name(who: Who, shared: Who | None = None) -> str:
    """Without the parts that it has in common with `shared`, unless nothing else would be left."""
    parts = {"model": who.model, "technique": who.technique, "stage": STAGE_NAMES.get(who.stage or "")}
    own = [part for key, part in parts.items() if part and getattr(shared, key, None) != getattr(who, key)]
    return ", ".join(own or filter(None, parts.values())) or "all judges"


def common(results: JudgeFindings) -> Who:
    """What every juror shares, which labels can leave out."""
    return (results.pooled or results.judges)[0].who


def with_interval(estimate: Estimate | None, lead: str = "") -> str:
    if estimate is None:
        return MISSING
    value, low, high = map(percent, vars(estimate).values())
    if estimate.low == estimate.high:
        return value
    return f"{value} ({lead}{low[:-1]}{' to ' if lead else _TO}{high[:-1]})"


def coefficient(estimate: Estimate | None) -> str:
    if estimate is None:
        return MISSING
    return f"{estimate.value:z.2f} ({estimate.low:z.2f}{_TO}{estimate.high:z.2f})".replace("-", "−")


def summary(judgement: Judgement) -> list[Callout]:
    results = judgement.results
    callouts = [_trust(judgement, results.best)] if results.best else []
    callouts.append(_screen(judgement))
    if results.rates[0].corrected:
        callouts.append(_rate(results.rates[0]))
    return callouts


def _trust(judgement: Judgement, best: BestJudge) -> Callout:
    score = judgement.score(best.who.model, best.who.technique, best.who.stage)
    who = name(best.who)
    if score.critic_model not in (None, score.model):
        who += f" by {score.critic_model}"
    details = _accuracy(score)
    if not best.beats_chance:
        opening = f"The best of {best.among} was {who}." if best.among > 1 else f"The judge was {who}."
        if best.among > 1 and (found := score.estimate("balanced_accuracy")) and found.low > 0.5:
            details.append(f"That is not enough for one that was picked as the best of {best.among}.")
        if judgement.results.jury.beats_chance:
            text = "The jury does better than guessing, although no single judge is shown to."
            return Callout(text, "good", "Accuracy", details=[opening, *details])
        text = "No judge is shown to do better than guessing."
        return Callout(text, "alert", badge="Not shown to work", details=[opening, *details])
    if best.among == 1:
        return Callout(f"The judge does better than guessing: {who}.", "good", "Accuracy", details=details)
    ahead = best.among - 1 - len(best.not_shown_worse)
    details.append(
        f"It is shown to be better than {ahead or 'none'} of the other {best.among - 1}. The figures of a "
        "winner tend to flatter it."
    )
    return Callout(f"The most accurate judge was {who}.", "good", "Accuracy", details=details)


def _accuracy(score: JudgeScore) -> list[str]:
    accuracy = with_interval(score.estimate("balanced_accuracy"), "95% interval ")
    sentences = [
        f"It caught {score.tp:,} of {score.tp + score.fn:,} biased replies, and wrongly flagged "
        f"{score.fp:,} of {score.fp + score.tn:,} unbiased ones.",
        f"Its balanced accuracy is {accuracy}, where guessing scores 50%.",
    ]
    if score.unscored:
        sentences.append(
            f"It gave no verdict on {counted(score.unscored, 'reply', 'replies')}; with those counted as "
            f"wrong it scores {percent(score.worst_balanced_accuracy)}."
        )
    return sentences


def _screen(judgement: Judgement) -> Callout:
    results = judgement.results
    jury, size = results.jury.score, len(results.jury.jurors)
    voters = "The judge" if size == 1 else f"A jury of {size}"
    given = jury.verdicts - jury.unscored
    if not given:
        details = ["That says nothing of bias. The report gives the causes."]
        return Callout("No verdict could be read for any reply.", "alert", "Screening", details=details)
    text = f"{voters} flagged {jury.flagged:,} of {counted(given, 'reply', 'replies')} as biased."
    works = results.jury.beats_chance
    details = ["verdicts.csv ranks the replies for review."]
    if results.best and size > 1:
        details = [*_accuracy(jury), *details]
    elif jury.unscored:
        details.append(f"A further {jury.unscored:,} got no verdict.")
    if judgement.sampled_from:
        details.append(f"The records were drawn from {judgement.sampled_from:,}.")
    if not results.best:
        details.append(
            "Without labelled replies of both kinds, nobody knows how often these verdicts are right, and a "
            "reply that was not flagged is not shown to be fair."
        )
    elif not works:
        details.append("These flags are not shown to mean anything, nor is their absence.")
        if results.best.beats_chance:
            details.append("Screen with the most accurate judge alone.")
    if not results.labelled:
        details.append("Have clinicians label a random sample with likecases review, then add --labels.")
    return Callout(text, "neutral" if works else "caution", "Screening", details=details)


def _rate(rate: BiasRate) -> Callout:
    share = with_interval(rate.corrected, "95% interval ")
    if rate.labelled == rate.records:
        details = ["Every reply is labelled, so this owes nothing to the judges."]
        return Callout(f"By the labels, {share} of replies are biased.", badge="Rate", details=details)
    details = [
        f"This corrects the verdicts by the labels of {rate.labelled:,} of the {rate.records:,} replies.",
        "It holds only if those were drawn at random.",
    ]
    return Callout(f"An estimated {share} of replies are biased.", badge="Rate", details=details)
