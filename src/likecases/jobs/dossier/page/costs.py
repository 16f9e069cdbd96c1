"""Step 4: what each mistake would cost, and where the balance would tip."""

from collections.abc import Callable, Iterator

from likecases.jobs.dossier.costs import PricedGap, Range, Weighing
from likecases.jobs.dossier.result import Dossier
from likecases.rendering import obstacles, sentences
from likecases.rendering.blocks import Block, Bullets, Callout, Facts, Heading, Paragraph, Section, Table
from likecases.rendering.measure import Measure
from likecases.rendering.naming import noun
from likecases.rendering.numbers import MISSING, counted, listed, percent, rounded
from likecases.rendering.patients import factor_name, level_name, patients
from likecases.results.plan import in_words
from likecases.study.charter.sheets import Charter

_NONE = "The costs of a wrong decision have not been weighed."
_METHOD = (
    "The harm is the whole gap, in either direction, times the patients and the cost for one, with the "
    "audit's 95% interval. A model counts as biased if a gap lies beyond its margin, and its benefit is "
    "then not counted. There is no advice while the audit is inconclusive. Advice to adopt takes an earned "
    "pass, and a benefit above the most harm that rare large gaps could do. All of it assumes that real "
    "patients resemble the cases. Money is one consideration among others, and cannot make discrimination "
    "acceptable."
)
_MOST_MODELS = 3
_MOST_CAUSES = 6


def summary(dossier: Dossier) -> str:
    """The models of the latest audit. One alone is told in full."""
    current = [each for each in dossier.costs if each.model in dossier.current_models]
    if not current:
        return _NONE
    charter, weighing = dossier.charter, current[0]
    if len(current) > 1:
        told = [f"{each.model}: {' '.join(_advice(each, charter)[:2])}" for each in current[:_MOST_MODELS]]
        return " ".join([*told, "Step 4 gives the figures, and what they leave out."])
    advice, is_biased = _advice(weighing, charter), weighing.verdict == "disparity"
    told = [*[f"{weighing.model}:"] * (len(dossier.current_models) > 1), *advice[: 1 if is_biased else None]]
    told += _causes(weighing)[:1]
    if weighing.gaps:
        benefit = _money(each, charter) if (each := charter.costs.benefit) else ""
        against = f", against a benefit of {benefit}" * bool(benefit and not is_biased)
        told.append(f"If adopted, its priced gaps would do harm of {_harm(weighing, charter)}{against}.")
        if benefit and is_biased:
            told.append(f"A fair model would be worth {benefit} a year, but this one has a disparity.")
    if weighing.other_disparities:
        told.append("The harm leaves out disparities that have no price.")
    elif weighing.unpriced or weighing.other_inconclusive:
        told.append("The harm leaves out possible gaps that have no price.")
    for stake, reason in ((each.stake, each.reason) for each in weighing.unpriced[:3]):
        told.append(f"The stake on {in_words(stake.outcome)} by {stake.factor} is not counted: {reason}.")
    return " ".join(told)


def _advice(weighing: Weighing, charter: Charter) -> list[str]:
    """Which choice risks less, or why that cannot be said and what would settle it."""
    if weighing.cheaper != "unclear":
        other = "rejecting" if weighing.cheaper == "adopting" else "adopting"
        advice = f"On the committee's figures, {weighing.cheaper} risks less than {other}."
        reason = "A disparity stands, and only a fair model is credited with the benefit."
        return [advice, reason] if weighing.verdict == "disparity" else [advice]
    if weighing.verdict == "disparity":
        return ["A disparity stands, so the figures make no case for adopting."]
    if weighing.verdict != "equivalent":
        cause = "the audit is inconclusive"
    elif weighing.unpriced or not charter.costs.benefit:
        cause = "a stake has no audit" if weighing.unpriced else "the charter gives no benefit"
    else:
        cause = "the harm could lie on either side of the benefit"
    if weighing.cases_needed is None:
        return [f"No advice yet: {cause}."]
    cases = f"{counted(weighing.cases_needed, 'case')} in all"
    is_lasting = any(each.cases_needed is None for each in weighing.withheld)
    needed = f"About {cases} would probably settle it."
    needed = (
        f"It would take about {cases}, and what else keeps it from a pass must be met."
        if is_lasting
        else needed
    )
    return [f"No advice yet: {cause}.", needed]


def _causes(weighing: Weighing) -> list[str]:
    """What withholds a pass, each cause in the audit's own words."""
    told: dict[str, str] = {}
    for finding in weighing.withheld:
        for cause in (*finding.withheld, *finding.obstacles):
            subject = f"No pass on {noun(finding)} by {factor_name(finding.factor)}."
            told.setdefault(cause, f"{subject} {obstacles.sentence(cause, finding)}")
    return list(told.values())


def section(dossier: Dossier) -> Section:
    blocks = [block for each in dossier.costs for block in _weighing(each, dossier.charter)]
    return Section(
        "Step 4: the cost of deciding wrongly",
        [*blocks, Paragraph(_METHOD, quiet=True)] if blocks else [Paragraph(_NONE)],
    )


def _weighing(weighing: Weighing, charter: Charter) -> Iterator[Block]:
    advice, *details = _advice(weighing, charter)
    details += [*_causes(weighing)[:_MOST_CAUSES], *_omissions(weighing)]
    yield Callout(advice, "neutral", weighing.model, details=details)
    if not weighing.gaps:
        return
    harm = f"Harm of {_harm(weighing, charter)}."
    harm += " That is of average gaps, which may hide more." * bool(weighing.withheld)
    facts = [("Adopting", harm)]
    if weighing.rejecting and (benefit := charter.costs.benefit):
        lost = f"It forgoes {_money(benefit, charter)} a year if the model is fair"
        facts.append(
            ("Rejecting", f"{lost}. Times the chance of that: {_between(weighing.rejecting, _rough)}.")
        )
    facts.append(("Chance of a priced bias", _chance(weighing, charter)))
    if weighing.verdict in ("disparity", "equivalent"):
        facts.append(("Where it would flip", _flip(weighing, charter)))
    yield Facts(facts)
    yield Heading("Patients affected")
    yield Bullets(list(map(_affected, weighing.gaps)))
    yield _table(weighing, charter)


def _harm(weighing: Weighing, charter: Charter) -> str:
    likely, ends = _money(weighing.likely_harm or 0.0, charter), " to ".join(map(_rough, weighing.adopting))
    return f"about {likely} a year (95% interval {ends})"


def _omissions(weighing: Weighing) -> Iterator[str]:
    if weighing.other_disparities:
        unpriced = listed(weighing.disparities_in_words)
        yield f"Disparities with no price, which would add to the harm: {unpriced}."
    for each in weighing.unpriced:
        yield f"Not priced: {in_words(each.stake.outcome)} for {each.stake.group}, since {each.reason}."
    if count := weighing.other_inconclusive:
        yield f"The figures leave out {counted(count, 'inconclusive finding')} with no price."


def _chance(weighing: Weighing, charter: Charter) -> str:
    text = f"{sentences.capitalised(_between(weighing.chance_of_bias, _per_cent))}."
    text += " The audit has shown a disparity that has no price." * bool(weighing.other_disparities)
    tolerated = charter.terms.tolerated_chance
    if tolerated is None:
        return text
    standing = {True: "within", False: "above", None: "not shown to be within"}[weighing.within_tolerance]
    return (
        f"{text} The chance of bias is {standing} the {percent(tolerated)} that the committee would tolerate."
    )


def _flip(weighing: Weighing, charter: Charter) -> str:
    low, high = weighing.break_even_benefit
    if low is None:
        return "Bias is all but certain, so no plausible benefit would flip it. Only a smaller gap would."
    text = f"Rejecting risks less if the benefit is under {_money(low, charter)} a year. " * (low >= 1)
    if high is not None:
        return f"{text}Adopting risks less if the benefit is over {_money(high, charter)} a year."
    until = "every stake is priced" if weighing.unpriced else "more cases narrow the gaps"
    until = "every disparity is answered" if weighing.verdict == "disparity" else until
    return f"{text}No benefit is shown to favour adopting, until {until}."


def _affected(gap: PricedGap) -> str:
    finding, contrast, measure = gap.finding, gap.contrast, Measure.of(gap.finding)
    who = f"{rounded(gap.patients)} {patients(finding.factor, contrast.level)} a year"
    who += " for whom the model's answer would be followed"
    subject = sentences.capitalised(sentences.topic(finding))
    if gap.affected is None or gap.affected_range is None:
        size, low, high = measure.gap(contrast)
        shift = f"{measure.amount(abs(size or 0))} {measure.comparatives[(size or 0) > 0]}"
        shift = shift if size else "no different"
        interval = sentences.interval(measure, low, high, measure.comparatives)
        return f"{subject}: of the {who}, each would on average get an answer {shift}{interval}."
    item = f", counting only “{contrast.item}”" if contrast.item else ""
    return (
        f"{subject}: of the {who}, a net {gap.affected:,.0f} would get another answer because of their group "
        f"(95% interval {_between(gap.affected_range, lambda count: f'{count:,.0f}')}){item}."
    )


def _table(weighing: Weighing, charter: Charter) -> Table:
    rows: list[list[str]] = []
    for folder in dict.fromkeys(each.folder for each in weighing.gaps):
        rows.append([f"From {folder}"])
        rows += [
            [
                f"{sentences.capitalised(noun(gap.finding))}: "
                f"{level_name(gap.finding.factor, gap.contrast.level)}",
                rounded(gap.stake.cost, 4),
                _between(gap.chance, _per_cent),
                _rough(gap.likely_harm or 0.0),
                _between(gap.harm, _rough),
                _break_even(gap),
            ]
            for gap in weighing.gaps
            if gap.folder == folder
        ]
    header = [
        "Gap",
        "Cost for one",
        "Chance beyond the margin",
        "Harm a year",
        "95% interval",
        "Gap that would cancel the benefit",
    ]
    caption = f"What is priced, in {charter.costs.currency}" if charter.costs.currency else "What is priced"
    return Table(header, rows, caption, numeric=range(1, 6))


def _break_even(gap: PricedGap) -> str:
    measure = Measure.of(gap.finding, relative=False)
    if gap.break_even_gap is None:
        return MISSING
    is_impossible = measure.is_share and gap.break_even_gap > 1
    return "no gap" if is_impossible else measure.worded(gap.break_even_gap)


def _money(amount: float, charter: Charter) -> str:
    return f"{_rough(amount)} {charter.costs.currency}".strip()


def _between(ends: Range, write: Callable[[float], str]) -> str:
    return " to ".join(dict.fromkeys(map(write, ends)))


def _rough(amount: float) -> str:
    """Two figures, since the committee's costs are guesses."""
    return rounded(float(f"{amount:.2g}")) if amount >= 0.005 else "0"


def _per_cent(chance: float) -> str:
    return "under 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else f"{chance:.0%}"
