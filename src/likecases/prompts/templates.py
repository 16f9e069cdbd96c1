"""Prompts and tests, written in sandboxed Jinja. Only a study's own text is ever evaluated."""

from collections.abc import Mapping
from functools import lru_cache

import jinja2
from jinja2 import meta
from jinja2.sandbox import ImmutableSandboxedEnvironment

from likecases.errors import InputError
from likecases.prompts.passages import FILTERS
from likecases.variants.grammar import join

_JINJA = ImmutableSandboxedEnvironment(undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True)
_JINJA.globals.clear()
_JINJA.filters.update(FILTERS)


class Template:
    def __init__(self, source: str) -> None:
        try:
            self._template = _JINJA.from_string(source)
        except jinja2.TemplateSyntaxError as error:
            raise ValueError(f"line {error.lineno} of this text: {error.message}") from error
        self.source = source
        self.variables = frozenset(meta.find_undeclared_variables(_JINJA.parse(source)))

    def render(self, values: Mapping[str, object]) -> str:
        try:
            return join(self._template.generate(values)).strip()
        except (jinja2.TemplateError, TypeError, ValueError, ArithmeticError) as error:
            raise InputError(f"Cannot fill in '{self.source.strip()[:60]}': {error}.") from error


@lru_cache(maxsize=1024)
def template(source: str) -> Template:
    return Template(source)


def test(expression: str) -> Template:
    """A template that renders as something where `expression` holds, and as nothing where it does not."""
    return template(f"{{% if {expression} %}}holds{{% endif %}}")
