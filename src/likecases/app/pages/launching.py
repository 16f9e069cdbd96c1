"""Setting an audit or its search for a fix going, and the command that does the same."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from wtforms.form import BaseForm

from likecases.app import pasted
from likecases.app.forms.starting import start_form
from likecases.app.pages.site import site
from likecases.app.setup.choices import Search
from likecases.app.setup.preview import study_in
from likecases.app.setup.saving import remember
from likecases.app.workspace import AuditFolder
from likecases.engine.watch import Watch
from likecases.jobs.audit.mitigable import LOSS_MARGIN
from likecases.jobs.audit.options import command_line
from likecases.jobs.audit.run import run
from likecases.jobs.audit.to_ask import RepliesAwaited, products
from likecases.jobs.mitigation.mitigate import mitigate
from likecases.store.database import digest
from likecases.study.loading import LoadedStudy

GLANCE = 1.0
"""Seconds to wait for a job before its progress is shown, since one that is refused ends at once."""


def about(audit: AuditFolder, search: Search | None) -> str:
    """A checksum of what would be sent."""
    return digest(audit.version, search.model_dump_json() if search else "")


def offer(audit: AuditFolder, found: LoadedStudy, search: Search | None = None) -> dict[str, BaseForm | str]:
    """What a page needs to offer a start: the form, and the command that does the same."""
    flags: dict[str, Any] = {"out": audit.results}
    if search:
        flags["try"] = [f"{name}={text}" if text else name for name, text in search.tries.items()]
        flags["loss_margin"] = None if search.loss_margin == LOSS_MARGIN else search.loss_margin
    command = command_line("mitigate" if search else "run", audit.study, flags | {"trust": bool(found.risks)})
    return {"start": start_form(found, about(audit, search)), "command": command}


def launch(audit: AuditFolder, search: Search | None, returned: Sequence[Path] = ()) -> None:
    """Run or resume the audit, or else this search, under the consent that has been given."""
    is_manual = bool(products(study_in(site().workspace, audit).study))
    given: dict[str, Any] = {
        "out": audit.results,
        "replies": [*pasted.keep(audit, pasted.pasted(audit)), *returned] if is_manual else [],
        "trust": site().agreed.get(audit.path, set()).issuperset,
    }
    remember(audit, started=audit.version, is_searching=search is not None)

    def task(watch: Watch) -> None:
        with suppress(RepliesAwaited):
            if search:
                mitigate(
                    audit.study, tries=search.tries, loss_margin=search.loss_margin, progress=watch, **given
                )
                remember(audit, is_searching=False)
            else:
                run(audit.study, progress=watch, **given)

    site().work.start(audit.path, "mitigate" if search else "run", task).wait(GLANCE)
