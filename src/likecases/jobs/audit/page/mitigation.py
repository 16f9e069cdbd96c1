"""What `likecases mitigate` found in the audit's folder."""

from likecases.jobs.audit.result import Supplement
from likecases.rendering.blocks import Block, Paragraph, Passage, Section
from likecases.results.manifest import MITIGATION_PAGE
from likecases.results.mitigation import Mitigation
from likecases.results.remarks import Remark


def supplement(found: Mitigation) -> Supplement:
    where = f"{MITIGATION_PAGE} has the whole search, of {found.provenance.date:%Y-%m-%d}."
    blocks: list[Block] = [Paragraph(" ".join([*found.summary, where]))]
    if found.confirmed and found.fix:
        blocks.append(
            Passage.plain("The fix. The rest of this report is of the prompt without it", found.fix.text)
        )
    remark = Remark(f"{found.summary[0]} See {MITIGATION_PAGE}.", "next", quotes=False)
    return Supplement(
        "mitigation", found.to_json(), Section("The search for a fix", blocks), remarks=(remark,)
    )
