"""What is asked before anything is sent: how large the audit is, the keys, and consent."""

from collections.abc import Iterator
from typing import Any

from wtforms import BooleanField, Form, HiddenField, PasswordField
from wtforms.form import BaseForm

from likecases.app.forms.fields import Count, needed, refuse
from likecases.app.forms.model import key_fault
from likecases.app.setup.study_keys import KEY_VARIABLE
from likecases.models.hosted import HostedSpec, typed_keys
from likecases.store.database import digest
from likecases.study.loading import LoadedStudy


class SizeForm(Form):
    sample = Count("Cases to use", description="Drawn at random. Leave it blank for all.")
    repeats = Count("Times to ask each variant", description="Leave it blank for the study's own number.")


def start_form(found: LoadedStudy, shown: str, sent: Any = None) -> BaseForm:
    """`shown` stands for the set-up that the page shows, so that a page left open cannot start another."""
    fields: dict[str, Any] = {"shown": HiddenField(default=shown)}
    for name, spec in _keyed(found):
        is_held = bool(spec.key_in(spec.variable))
        fields[name] = PasswordField(
            f"Key for {spec.address}",
            [] if is_held else needed("Type the key."),
            description="There is one already. Type another only to replace it."
            if is_held
            else "It is kept in memory only.",
        )
    for risk in found.risks:
        told = risk.replace(f"the value of your environment variable {KEY_VARIABLE}", "your key")
        fields[f"agree_{digest(risk)}"] = BooleanField(
            f"{told} I trust this study, and agree.", needed("The audit cannot run unless you agree to this.")
        )
    form = BaseForm(fields)
    form.process(sent)
    return form


def is_agreed(form: BaseForm, found: LoadedStudy) -> bool:
    """Whether the form is valid. Its keys are held from now on even if not, so that none is typed twice."""
    form.validate()
    for name, spec in _keyed(found):
        if key := (form[name].data or "").strip():
            if fault := key_fault(key):
                refuse(form[name], fault)
            else:
                typed_keys[spec.address, spec.variable] = key
    return not any(each.errors for each in form)


def _keyed(found: LoadedStudy) -> Iterator[tuple[str, HostedSpec]]:
    for spec in (*found.study.models.values(), *found.study.helpers.values()):
        if isinstance(spec, HostedSpec) and spec.variable and not getattr(spec, "entra", False):
            yield f"key_{digest(spec.address, spec.variable)}", spec
