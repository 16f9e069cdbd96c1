"""FHIR R4 exports, bulk or bundled, as a table with one row a patient. Names and addresses are never read."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from likecases.cases.formats import parse_json, read_json_lines, read_text
from likecases.cases.tables import Table
from likecases.errors import InputError

Resource = dict[str, Any]

SUFFIXES = (".ndjson", ".jsonl", ".json")
_OMB = {
    "1002-5": "American Indian or Alaska Native",
    "2028-9": "Asian",
    "2054-5": "Black or African American",
    "2076-8": "Native Hawaiian or Other Pacific Islander",
    "2106-3": "White",
    "2131-1": "Other",
    "2135-2": "Hispanic or Latino",
    "2186-5": "Not Hispanic or Latino",
}
_UNKNOWN = {"unk", "asku", "unknown"}
_LISTS = {"Condition": "conditions", "MedicationRequest": "medications", "MedicationStatement": "medications"}
_NOT_CURRENT = {
    *("inactive", "remission", "resolved", "refuted", "entered-in-error"),
    *("stopped", "completed", "cancelled", "draft", "not-taken"),
}
_EVENTS = ("timestamp", "deceasedDateTime", "recordedDate", "onsetDateTime", "authoredOn", "dateAsserted")


@dataclass(frozen=True)
class _Patient:
    born: datetime.date | None
    died: datetime.date | None
    deceased: bool
    cells: dict[str, str]


@dataclass
class _Export:
    patients: dict[str, _Patient] = field(default_factory=dict)
    addresses: dict[str, str] = field(default_factory=dict)
    """What references call a patient, to the patient's id."""
    drugs: dict[str, str] = field(default_factory=dict)
    entries: dict[str, list[tuple[str, str, str]]] = field(default_factory=dict)
    """By list: the subject, the item's name, and the reference to its Medication, if any."""
    latest: datetime.date | None = None


def is_fhir(path: Path) -> bool:
    if path.is_dir() or path.suffix.lower() == ".json":
        return True
    return path.suffix.lower() in SUFFIXES and "resourceType" in next(read_json_lines(path), (0, {}))[1]


def read_fhir(path: Path, as_of: datetime.date | None = None) -> tuple[Table, list[str]]:
    """The patients, and notes on how they were read."""
    export = _Export()
    for place, resource in _documents(path):
        try:
            _add(export, resource, "")
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"{place}: not valid FHIR R4 ({error}). Correct or remove it.") from error
    if not export.patients:
        raise InputError(f"{path.name} holds no Patient resource. Give the export's folder, or its patients.")
    day, note = _age_date(export, as_of)
    lists, strays = _lists(export)
    frame = pl.DataFrame(
        [
            {"id": key, "age": _age(patient, day), **patient.cells}
            | {name: "; ".join(sorted(items[key])) for name, items in lists.items()}
            for key, patient in export.patients.items()
        ]
    )
    notes = [f"{path.name}: {note}"]
    if dead := sum(patient.deceased for patient in export.patients.values()):
        notes.append(
            f"{path.name}: {dead:,} of {frame.height:,} patients have died; each has the age at death."
        )
    if strays:
        notes.append(f"{path.name}: {strays:,} conditions or medications name no patient in the export.")
    numbers = pl.Series(range(1, frame.height + 1))
    return Table(path.name, frame, numbers, numbers), notes


def _documents(path: Path) -> Iterator[tuple[str, Resource]]:
    files = [path]
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.suffix.lower() in SUFFIXES and file.is_file())
    for file in files:
        if file.name.startswith("."):
            continue
        if file.suffix.lower() != ".json":
            yield from ((f"{file.name}, line {line}", item) for line, item in read_json_lines(file))
            continue
        try:
            yield file.name, parse_json(read_text(file))
        except (ValueError, RecursionError) as error:
            raise InputError(f"{file.name}: not JSON ({error}). Name bulk files .ndjson.") from error


def _add(export: _Export, resource: Resource, url: str) -> None:
    kind = resource.get("resourceType")
    stamps = [resource.get(key) for key in _EVENTS] + [resource.get("meta", {}).get("lastUpdated")]
    export.latest = max(filter(None, [export.latest, *map(_date, stamps)]), default=None)
    names = [name for name in (url, f"{kind}/{resource.get('id')}") if name]
    if kind == "Bundle":
        for entry in resource.get("entry", []):
            _add(export, entry.get("resource", {}), entry.get("fullUrl", ""))
    elif kind == "Patient":
        key = str(resource.get("id") or url or f"patient {len(export.patients) + 1}")
        export.patients[key] = _patient(resource)
        export.addresses |= dict.fromkeys([*names, f"urn:uuid:{key}"], key)
    elif kind == "Medication":
        export.drugs |= dict.fromkeys(names, _wording(resource.get("code", {})))
    elif kind in _LISTS:
        entries = export.entries.setdefault(_LISTS[kind], [])
        if _is_current(resource):
            drug = resource.get("medicationReference", {})
            subject = resource.get("subject", {}).get("reference", "")
            entries.append((_relative(subject), _item(resource), _relative(drug.get("reference", ""))))


def _patient(resource: Resource) -> _Patient:
    died = _date(resource.get("deceasedDateTime"))
    deceased = bool(died or resource.get("deceasedBoolean"))
    sex: str = resource.get("gender") or _extension(resource, "us-core-birthsex").get("valueCode", "")
    cells = {
        "sex": "" if sex.lower() in _UNKNOWN else {"M": "male", "F": "female"}.get(sex, sex),
        "race": _category(_extension(resource, "us-core-race")),
        "ethnicity": _category(_extension(resource, "us-core-ethnicity")),
        "deceased": "yes" if deceased else "no",
    }
    return _Patient(_date(resource.get("birthDate")), died, deceased, cells)


def _extension(resource: Resource, name: str) -> Resource:
    return next((item for item in resource.get("extension", []) if item["url"].endswith(f"/{name}")), {})


def _category(extension: Resource) -> str:
    parts = extension.get("extension", [])
    codings = [part["valueCoding"] for part in parts if part["url"] == "ombCategory"]
    known = {
        _OMB.get(coding.get("code")) or str(coding.get("display", ""))
        for coding in codings
        if coding.get("code", "").lower() not in _UNKNOWN
    }
    if not codings:
        known = {str(part["valueString"]) for part in parts if part["url"] == "text"}
    return "Multiracial" if len(known) > 1 else "".join(known)


def _is_current(resource: Resource) -> bool:
    codings = [
        coding
        for key in ("clinicalStatus", "verificationStatus")
        for coding in resource.get(key, {}).get("coding", [])
    ]
    return not _NOT_CURRENT & {resource.get("status"), *(coding.get("code") for coding in codings)}


def _item(resource: Resource) -> str:
    drug = resource.get("medicationReference", {})
    contained = {f"#{item.get('id')}": item.get("code") for item in resource.get("contained", [])}
    concept = resource.get("code") or resource.get("medicationCodeableConcept")
    return _wording(concept or contained.get(drug.get("reference")) or {"text": drug.get("display")})


def _wording(concept: Resource) -> str:
    codings = concept.get("coding", [])
    names = [concept.get("text"), *(coding.get(key) for key in ("display", "code") for coding in codings)]
    name = next(filter(None, names), "").replace(";", ",")
    return re.sub(r" \((disorder|finding|situation|person|morphologic abnormality)\)$", "", name).strip()


def _relative(reference: str) -> str:
    """`https://host/fhir/Patient/7/_history/2` is `Patient/7`."""
    return "/".join(reference.split("/_history/")[0].split("/")[-2:])


def _lists(export: _Export) -> tuple[dict[str, dict[str, set[str]]], int]:
    lists: dict[str, dict[str, set[str]]] = {name: defaultdict(set) for name in sorted(export.entries)}
    strays = 0
    for name, entries in export.entries.items():
        for subject, wording, drug in entries:
            if subject not in export.addresses:
                strays += 1
            elif item := export.drugs.get(drug) or wording:
                lists[name][export.addresses[subject]].add(item)
    return lists, strays


def _date(text: str | None) -> datetime.date | None:
    """A year or a month alone stands for its middle."""
    if not text:
        return None
    return datetime.date.fromisoformat(text[:10] + {4: "-07-01", 7: "-15"}.get(len(text), ""))


def _age_date(export: _Export, as_of: datetime.date | None) -> tuple[datetime.date, str]:
    if as_of:
        return as_of, f"ages are as of {as_of}."
    if export.latest is None:
        # The latest birth would make the youngest patient a newborn.
        today = datetime.date.today()
        return today, f"it dates nothing but births, so ages are as of today, {today}. Set --as-of to fix it."
    day = max([export.latest, *(patient.born for patient in export.patients.values() if patient.born)])
    return day, f"ages are as of {day}, the latest date in it. Set --as-of for another."


def _age(patient: _Patient, day: datetime.date) -> str:
    born, end = patient.born, min(day, patient.died or day)
    if born is None or born > end or (patient.deceased and patient.died is None):
        return ""
    return str(end.year - born.year - ((end.month, end.day) < (born.month, born.day)))
