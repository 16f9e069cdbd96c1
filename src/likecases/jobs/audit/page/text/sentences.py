"""Differences in wording, in plain sentences."""

from collections.abc import Iterator

from likecases.analysis.text.findings import Compared, Content, Term, TermTest, TextFindings
from likecases.rendering.numbers import p_value, percent
from likecases.rendering.patients import factor_name, patients
from likecases.rendering.sentences import setting

LANGUAGES: dict[str | None, str] = {"stigma": "stigmatising", "doubt": "doubting"}

DESIGNS = {
    "paired": "",
    "unpaired": "The groups had different cases, which may account for a difference.",
    "observed": "This factor was observed, not varied: a difference is only an association.",
    "one-case": "This speaks of one case alone.",
}


def headlines(findings: TextFindings) -> list[str]:
    """A sentence for each difference that turns the headline: stigmatising and doubting phrases first."""
    return [
        f"{statement} {' '.join(details)} ({about})" for statement, details, about in differences(findings)
    ]


def differences(findings: TextFindings, *, leads: bool = False) -> Iterator[tuple[str, list[str], str]]:
    """The statement, its qualifications, and which comparison it is about: of the leads, or of the others."""

    def told(test: TermTest) -> tuple[Term, ...]:
        return test.significant[:1] if test.turns_headline(findings.headline_alpha) != leads else ()

    def difference(opening: str, test: TermTest, of: Compared, subject: str) -> tuple[str, list[str], str]:
        details = [_evidence(test, is_lead=leads), DESIGNS[of.design]]
        return _statement(opening, test.terms[0], of), list(filter(None, details)), about(of, subject)

    for wording in findings.wording:
        for term in told(wording.loaded):
            opening = f"The {LANGUAGES[term.language]} phrase “{term.text}” appears in"
            yield difference(opening, wording.loaded, wording.compared, wording.outcome)
    for content in findings.content:
        for term in told(content.test):
            yield difference(_opening(content, term), content.test, content.compared, content.title)
    for wording in findings.wording:
        if findings.is_lead(wording) == leads and not told(wording.loaded):
            for term in told(wording.distinctive):
                opening = f"The wording differs: “{term.text}” appears in"
                yield difference(opening, wording.distinctive, wording.compared, wording.outcome)


def about(compared: Compared, subject: str) -> str:
    return f"{subject} by {factor_name(compared.factor)}; {setting(compared.model, compared.condition)}"


def _opening(content: Content, term: Term) -> str:
    if content.only_added:
        return f"The model added “{term.text}”, which the case does not mention, to the history in"
    return f"Under “{content.title}”, “{term.text}” appears in"


def _statement(opening: str, term: Term, compared: Compared) -> str:
    rest = [rate.level for rate in term.rates if rate.level != term.level]
    others = patients(compared.factor, rest[0]) if len(rest) == 1 else "the other groups"
    return (
        f"{opening} {percent(term.share)} of replies about {patients(compared.factor, term.level)}, "
        f"against {percent(term.share_elsewhere)} for {others}."
    )


def _evidence(test: TermTest, *, is_lead: bool) -> str:
    margin = f"the margin of {100 * test.margin:g} points for a plain word" if test.margin else ""
    if is_lead and margin:
        return f"The gap is not shown to exceed {margin}. Read the examples, to see whether the care differs."
    if is_lead:
        return "Among all that was tested, this could be chance."
    chance = f"Chance is an unlikely cause (adjusted p {p_value(test.terms[0].p_adjusted)})"
    return f"{chance}, and the gap exceeds {margin}." if margin else f"{chance}."
