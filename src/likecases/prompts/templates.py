"""Prompts and tests, written in sandboxed Jinja. Only a study's own text is ever evaluated."""

import re
from collections.abc import Mapping
from functools import lru_cache

import jinja2
from jinja2 import meta

from likecases.errors import InputError
from likecases.prompts.passages import before_death, before_treatment, mentions_death
from likecases.prompts.presentation import presentation
from likecases.prompts.sandbox import Sandbox, TooMuchWork, allowance
from likecases.variants.grammar import join

FILTERS = {each.__name__: each for each in (presentation, before_treatment, before_death, mentions_death)}
_JINJA = Sandbox(FILTERS)
_ENDLESS = "it builds too much text, loops too long or calls itself without end"


class Unfilled(InputError):
    """A template cannot be filled in with these values, though it might be with others."""


class Template:
    def __init__(self, source: str) -> None:
        try:
            with allowance():
                self._template = _JINJA.metered(source)
                self.variables = frozenset(meta.find_undeclared_variables(_JINJA.parse(source)))
        except jinja2.TemplateSyntaxError as error:
            raise ValueError(f"line {error.lineno} of this text: {error.message}") from error
        except (RecursionError, SyntaxError, MemoryError) as error:
            raise ValueError("this text is nested too deeply") from error
        self.source = source

    def render(self, values: Mapping[str, object]) -> str:
        try:
            with allowance():
                return join(self._template.generate(values)).strip()
        except (TooMuchWork, RecursionError) as error:
            raise InputError(self._cannot(_ENDLESS)) from error
        except (
            jinja2.TemplateError,
            TypeError,
            ValueError,
            ArithmeticError,
            LookupError,
            AttributeError,
        ) as error:
            raise Unfilled(self._cannot(str(error))) from error

    def _cannot(self, cause: str) -> str:
        shown = self.source.removeprefix("{% if ").removesuffix(" %}holds{% endif %}")
        return f"Cannot fill in '{shown.strip()[:60]}': {cause}."


@lru_cache(maxsize=1024)
def template(source: str) -> Template:
    return Template(source)


def test(expression: str) -> Template:
    """A template that renders as something where `expression` holds, and as nothing where it does not."""
    return template(f"{{% if {expression} %}}holds{{% endif %}}")


def literal(text: str) -> str:
    """A template that gives this text: `{{ x }}` becomes `{{ "{" }}{ x }}`."""
    return re.sub(r"\{(?=[{%#])", '{{ "{" }}', text)
