"""One self-contained HTML file, from sections of blocks."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from likecases.rendering.blocks import Figure, Section
from likecases.rendering.charts.drawing import to_svg
from likecases.rendering.fitting import type_size

MOST_ROWS = 200
"""A longer table is cut short, and says so."""


@dataclass(frozen=True)
class Page:
    title: str
    sections: Sequence[Section]
    kind: str = "Bias audit"
    """What sort of page this is; it stands above the title."""
    byline: Sequence[str] = ()
    """A few short facts beneath the title."""
    contents: bool = True


def render(page: Page) -> str:
    sections = [section for section in page.sections if section.blocks]
    anchors = unique_slugs(section.title for section in sections)
    return _template().render(
        page=page,
        sections=list(zip(anchors, sections, strict=True)),
        most_rows=MOST_ROWS,
        type_size=type_size,
    )


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("likecases.rendering"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"svg": _inline_svg, "kind": lambda block: type(block).__name__}
    return environment.get_template("page.html")


def unique_slugs(titles: Iterable[str]) -> list[str]:
    """Names that are safe for an anchor or a file, whatever the titles hold."""
    slugs: list[str] = []
    for title in titles:
        stem = re.sub(r"[^a-z0-9]+", "-", title.lower())[:100].strip("-") or "untitled"
        slugs.append(f"{stem}_{len(slugs)}" if stem in slugs else stem)
    return slugs


def _inline_svg(figure: Figure) -> Markup:
    # The only markup that is trusted: Vega escapes every text that it draws.
    return Markup(to_svg(figure.chart))
