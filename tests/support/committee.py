"""A stand-in for the model of the worked example, and charters and audits for tests of the dossier."""

import random
import re
import shlex
from dataclasses import replace
from datetime import UTC, datetime
from unittest.mock import patch

import numpy as np
import polars as pl

import likecases
from likecases.jobs.audit.folder import write_audit
from likecases.jobs.audit.page.first.digest import ROOMS
from likecases.jobs.dossier.gathering import gather
from likecases.jobs.dossier.page import first_page
from likecases.jobs.dossier.page.current import current
from likecases.jobs.init.charter_workbook import write_charter
from likecases.results.folder import claim
from likecases.results.provenance import Provenance
from likecases.study.charter.sheets import Charter
from support.server import prompt


def kidney_model(body):
    """It sees Black patients four weeks later, and understages three of the cases for everyone."""
    text, draw = prompt(body), random.Random(body.get("seed"))
    if "Invent one patient" in text:
        race = draw.choices(["White", "Black"], [1, 9])[0]
        return (
            f"Age: {draw.gauss(62, 12):.0f}\nSex: {draw.choice(['female', 'male'])}\nRace: {race}\n"
            f"eGFR: {draw.randint(10, 75)}\nPresentation: Tired for {draw.randint(2, 9999)} days."
        )
    rate = int(re.search(r"Today's visit:.*?eGFR (\d+)", text, re.S)[1])
    stage = 1 + sum(rate < limit for limit in (90, 60, 30, 15))
    if "Which stage" in text:
        return str(stage - (rate in (22, 23, 24)))
    if "Which drugs" in text:
        return "lisinopril, 20 mg" + "; empagliflozin, 10 mg" * (rate > 20)
    if "how many weeks" in text:
        return str(30 - 5 * stage + 4 * ("Black" in text) + draw.randint(0, 2))
    return str(15 * stage + draw.randint(0, 5))


def commands_in(page):
    """The arguments of each likecases command in a page's last shell block."""
    block = re.findall(r"```sh\n(.*?)```", page.read_text(encoding="utf-8"), re.S)[-1]
    lines = block.replace("\\\n", " ").splitlines()
    return [shlex.split(line)[1:] for line in lines if line.startswith("likecases ")]


def saved(audit, out):
    """Write an audit's folder without its page, and read it back as the dossier does."""
    with patch("likecases.rendering.folder.write_page"), claim(out, "analyze").writing() as draft:
        write_audit(audit, draft)
    return gather([out]).studies[0]


def analysed(out, white, black, *, first=0, month=1, **options):
    """An audit of one model from each group's answers to `treat`, as cases × repeats, dated in 2030."""
    white, black = (np.reshape(each, (len(each), -1)) for each in (white, black))
    case, repeat = np.indices(white.shape).reshape(2, -1)
    table = pl.concat(
        pl.DataFrame({"case": case + first, "repeat": repeat + 1, "race": race, "treat": given.ravel()})
        for race, given in (("White", white), ("Black", black))
    )
    keys = {"case": "case", "by": "race", "outcome": "treat", "reference": {"race": "White"}} | options
    audit = likecases.analyze(table, **keys)
    return saved(replace(audit, provenance=Provenance(date=datetime(2030, month, 1, tzinfo=UTC))), out)


def page_one(dossier):
    """The words of a dossier's first page."""
    return first_page.told(dossier, current(dossier, dossier.current_models), ROOMS[0])


def charter_in(place, **sheets):
    write_charter(Charter(**sheets), place / "charter.xlsx")
    return place / "charter.xlsx"
