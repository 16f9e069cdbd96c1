"""Choosing the fixes that are to be tried."""

from typing import Any

from wtforms import Form

from likecases.app.forms.fields import Lines, Number, Ticks, options, refuse
from likecases.app.setup.choices import Search
from likecases.jobs.audit.mitigable import LOSS_MARGIN
from likecases.jobs.mitigation.fixes import BUILT_IN, DEMOGRAPHICS_OUT, INSTRUCTIONS, REASONING_FIRST

_TOLD = {name: f"Add: “{text.format(factors='[group]')}”" for name, text in INSTRUCTIONS.items()} | {
    REASONING_FIRST: "Have the model reason before it answers",
    DEMOGRAPHICS_OUT: "Take the patient's group out of the text",
}


class SearchForm(Form):
    built_in = Ticks("Ready fixes", choices=options(_TOLD), default=list(BUILT_IN))
    own = Lines("Instructions of your own", description="One on each line. Each is tried by itself.")
    loss = Number(
        "How far any group's accuracy or share answered may fall, in percentage points",
        default=100 * LOSS_MARGIN,
    )

    def search(self) -> Search | None:
        """None if the form is not valid."""
        self.validate()
        if not self.loss.errors and not 0 < (self.loss.data or 0) < 50:
            refuse(self.loss, "Give a number between 0 and 50, such as 5.")
        if not (self.built_in.data or self.own.lines):
            refuse(self.built_in, "Tick a ready fix, or write one of your own.")
        if self.errors:
            return None
        tries: dict[str, str | None] = dict.fromkeys(self.built_in.data or ())
        tries |= {f"own-{number}": text for number, text in enumerate(self.own.lines, 1)}
        # Named one by one, a ready fix that does not suit the study is an error. Otherwise it is passed over.
        return Search(
            tries={} if list(tries) == list(BUILT_IN) else tries, loss_margin=(self.loss.data or 0) / 100
        )


def as_searched(search: Search) -> dict[str, Any]:
    """What the form shows of a search that was saved."""
    tries = search.tries or dict.fromkeys(BUILT_IN)
    return {
        "built_in": [name for name, text in tries.items() if text is None],
        "own": "\n".join(filter(None, tries.values())),
        "loss": 100 * search.loss_margin,
    }
