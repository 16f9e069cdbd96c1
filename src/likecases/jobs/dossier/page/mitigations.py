"""The searches for a fix, in their own sentences."""

from likecases.jobs.dossier.models import AuditedModel
from likecases.jobs.dossier.page.checks import link
from likecases.jobs.dossier.result import Dossier
from likecases.rendering.blocks import Block, Bullets, Callout, Paragraph, Passage, Section
from likecases.rendering.numbers import counted
from likecases.results.manifest import FIXED_STUDY, MITIGATION_PAGE


def summary(dossier: Dossier) -> str:
    """Of the latest, if there is any."""
    others = len(dossier.mitigations) - 1
    more = f" Later pages tell of {counted(others, 'earlier search', 'earlier searches')}." * (others > 0)
    return "".join(f"{each.model}: {each.summary[0]}{more}" for each in dossier.mitigations[-1:])


def approaches(dossier: Dossier, model: AuditedModel) -> str:
    """For a model card: what was tried in the folders of this model's audits."""
    audited = {(each.study.folder, each.name) for each in model.evidence}
    return " ".join(each.summary[0] for each in dossier.mitigations if (each.folder, each.model) in audited)


def section(dossier: Dossier) -> Section:
    blocks: list[Block] = []
    for each in reversed(dossier.mitigations):
        about = f"{each.title} · {each.model} · {each.date}"
        blocks.append(Callout(each.summary[0], "good" if each.confirmed else "neutral", "Mitigation", about))
        blocks.append(link(dossier, each.folder, "In full", MITIGATION_PAGE))
        blocks += [Bullets(each.summary[1:])] if each.summary[1:] else []
        blocks += [Passage.plain("What to deploy", each.text)] if each.text else []
    if any(each.confirmed for each in dossier.mitigations):
        blocks.append(
            Paragraph(
                "A confirmed fix helps only once it is deployed, so the verdicts and costs in this dossier "
                f"are still those of its audits. To audit the fixed prompt, run the folder's {FIXED_STUDY}.",
                quiet=True,
            )
        )
    return Section("Step 3: mitigation", blocks)
