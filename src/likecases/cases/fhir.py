"""FHIR R4 exports, bulk or bundled, as a table with one row a patient. Names and addresses are never read."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from likecases.cases.ages import age_date, age_on
from likecases.cases.fhir_patient import Resource, category_of, sex_of
from likecases.cases.files import parse_json, read_json_lines, read_text, suffix_of
from likecases.cases.spellings import GROUPS
from likecases.cases.tables import Table
from likecases.errors import InputError

SUFFIXES = (".ndjson", ".jsonl", ".json")
_LISTS = {"Condition": "conditions", "MedicationRequest": "medications", "MedicationStatement": "medications"}
_NOT_CURRENT = {
    *("inactive", "remission", "resolved", "refuted", "differential", "entered-in-error"),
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
    merged: dict[str, str] = field(default_factory=dict)
    """From the reference to a duplicate record, to that of the record which replaces it."""
    drugs: dict[str, str] = field(default_factory=dict)
    entries: dict[str, list[tuple[str, str, str]]] = field(default_factory=dict)
    """By list: the subject, the item's name, and the reference to its Medication, if any."""
    latest: datetime.date | None = None


def is_fhir(path: Path) -> bool:
    if path.is_dir() or suffix_of(path) == ".json":
        return True
    return suffix_of(path) in SUFFIXES and "resourceType" in next(read_json_lines(path), (0, {}))[1]


def read_fhir(path: Path, as_of: datetime.date | None = None) -> tuple[Table, list[str]]:
    """The patients, and notes on how they were read."""
    export = _Export()
    for place, resource in _documents(path):
        try:
            _add(export, resource, "")
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"{place}: not valid FHIR R4 ({error}). Correct or remove it.") from error
    duplicates = _merge(export)
    if not export.patients:
        raise InputError(f"{path.name} holds no Patient resource. Give the export's folder, or its patients.")
    births = [patient.born for patient in export.patients.values() if patient.born]
    day, note = age_date(as_of, export.latest, max(births, default=None))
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
    if duplicates:
        notes.append(f"{path.name}: {duplicates:,} records were merged into others, and are not counted.")
    if absent := [name for name in ("age", *GROUPS) if (frame[name] == "").all()]:
        notes.append(f"{path.name}: no patient's {' or '.join(absent)} could be read.")
    if unread := _unread_files(path):
        notes.append(f"{path.name}: {', '.join(unread[:5])} could not be read. Unpack it, or export JSON.")
    if strays:
        notes.append(f"{path.name}: {strays:,} conditions or medications name no patient in the export.")
    numbers = pl.Series(range(1, frame.height + 1))
    return Table(path.name, frame, numbers, numbers), notes


def _documents(path: Path) -> Iterator[tuple[str, Resource]]:
    files = [path]
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if suffix_of(file) in SUFFIXES and file.is_file())
    for file in files:
        if file.name.startswith("."):
            continue
        if suffix_of(file) != ".json":
            yield from ((f"{file.name}, line {line}", item) for line, item in read_json_lines(file))
            continue
        try:
            yield file.name, parse_json(read_text(file))
        except (ValueError, RecursionError) as error:
            raise InputError(f"{file.name}: not JSON ({error}). Name bulk files .ndjson.") from error


def _unread_files(path: Path) -> list[str]:
    """Files in an export's folder that may hold patients in a form that is not read."""
    forms = (".xml", ".zip", ".tar", ".tgz", ".bz2", ".xz", ".zst", ".parquet")
    return sorted(file.name for file in path.rglob("*") if suffix_of(file) in forms)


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
        for link in resource.get("link", []):
            own, other = f"urn:uuid:{key}", _relative(link.get("other", {}).get("reference", ""))
            export.merged |= {"replaced-by": {own: other}, "replaces": {other: own}}.get(link.get("type"), {})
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
    cells = {
        "sex": sex_of(resource),
        "race": category_of(resource, "race"),
        "ethnicity": category_of(resource, "ethnicity"),
        "deceased": "yes" if deceased else "no",
    }
    return _Patient(_date(resource.get("birthDate")), died, deceased, cells)


def _merge(export: _Export) -> int:
    """Drop each record that another replaces, and give that one its conditions and drugs. Count them."""
    addresses = export.addresses
    heirs = {addresses[old]: addresses.get(new) for old, new in export.merged.items() if old in addresses}

    def survivor(key: str) -> str | None:
        seen: list[str | None] = [key]
        while seen[-1] in heirs:
            if (heir := heirs[str(seen[-1])]) in seen:
                return min(map(str, seen[seen.index(heir) :]))  # Records that replace each other.
            seen.append(heir)
        return seen[-1]

    survivors = {key: survivor(key) for key in heirs}
    export.addresses = {name: heir for name, key in addresses.items() if (heir := survivors.get(key, key))}
    duplicates = [key for key, heir in survivors.items() if heir != key]
    for key in duplicates:
        del export.patients[key]
    return len(duplicates)


def _is_current(resource: Resource) -> bool:
    has_abated = "clinicalStatus" not in resource and any(key.startswith("abatement") for key in resource)
    if resource.get("doNotPerform") or has_abated:
        return False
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


def _age(patient: _Patient, day: datetime.date) -> str:
    if patient.deceased and patient.died is None:
        return ""
    return age_on(patient.born, min(day, patient.died or day))
