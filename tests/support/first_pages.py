"""An audit's first page, as words and as Chromium prints it."""

import shutil
import subprocess

import pytest

from likecases.jobs.audit.page import first
from likecases.jobs.audit.page.material import Material
from likecases.rendering.blocks import Badge, Figure


def words(block):
    """All that a reader sees of a block, but for what its charts draw."""
    if isinstance(block, str | Badge):
        return getattr(block, "text", block)
    if isinstance(block, Figure):
        return f"{block.title} {block.caption}"
    parts = block if isinstance(block, list | tuple) else getattr(block, "__dict__", {}).values()
    return " ".join(" ".join(map(words, parts)).split())


def first_page(results, **more):
    return first.section(Material(results=results, **more), "Audit", []).blocks


def printed(seen, paper):
    """The text of each sheet."""
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed")
    pdf = seen.page.pdf(format=paper)
    text = subprocess.run(["pdftotext", "-", "-"], input=pdf, check=True, capture_output=True).stdout
    return [" ".join(sheet.split()) for sheet in text.decode().split("\f")[:-1]]
