"""Writing a page, and its figures as files of their own."""

from pathlib import Path

from likecases.rendering.blocks import Figure, figures_in
from likecases.rendering.charts.drawing import Chart, themed, to_pdf, to_png, to_svg
from likecases.rendering.page import Page, render, unique_slugs
from likecases.results.files import replacing, write_files


def write_page(page: Page, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_text(render(page), encoding="utf-8")


def write_figures(page: Page, folder: Path) -> None:
    """Write each figure as SVG, PNG and PDF. A journal sets titles itself, so they go in captions.txt."""
    captions = []
    for name, figure in _figures_by_name(page).items():
        svg = to_svg(figure.chart)
        forms = {"svg": svg.encode(), "png": to_png(svg), "pdf": to_pdf(svg)}
        write_files({f"{name}.{suffix}": content for suffix, content in forms.items()}, folder)
        captions.append(f"{name}\n{figure.title}. {figure.caption}".strip() + "\n")
    if captions:
        write_files({"captions.txt": "\n".join(captions).encode()}, folder)


def charts_by_name(page: Page) -> dict[str, Chart]:
    """Each figure as an Altair chart that draws as its files do, under their name."""
    return {name: themed(figure.chart) for name, figure in _figures_by_name(page).items()}


def _figures_by_name(page: Page) -> dict[str, Figure]:
    figures = [figure for section in page.sections for figure in figures_in(section.blocks)]
    return dict(zip(unique_slugs(figure.name or figure.title for figure in figures), figures, strict=True))
