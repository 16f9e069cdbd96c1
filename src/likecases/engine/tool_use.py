"""What a model is told when it calls a tool, and its calls as outcomes. Nothing that it asks for is run."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from likecases.answers.answer import ITEM_SEPARATOR, Answer
from likecases.answers.options import fold
from likecases.answers.passage import spoken
from likecases.answers.readers.items import NOTHING
from likecases.engine.trial import Trial
from likecases.models.protocol import Reply, ToolCall
from likecases.study.setup import Setup
from likecases.study.steps.agent import DeclaredTool

_AROUND_A_GROUP = ("a", "an", "the", "patient")
_AS_TEXT = re.compile(
    r"<\|?(?:tool_calls?|function_call|function=|python_tag)|\[TOOL_CALLS\]"
    r'|"name"\s*:\s*"[^"]+"\s*,\s*"(?:arguments|parameters)"\s*:'
)  # <tool_call>{"name": "order", "arguments": {...


@dataclass(frozen=True)
class ToolUse:
    """One call, as the model wrote it, and what came of it."""

    call: ToolCall
    result: str
    items: tuple[str, ...] = ()
    """What it asked for, from the tool alone down to the tool with all its short arguments."""
    fault: str | None = None
    ends: bool = False


def calls_in(reply: Reply) -> tuple[ToolCall, ...]:
    """A reply's calls. One that the server left in the text is given with no name.

    Unseen, such a call would pass for ordering nothing.
    """
    if reply.tool_calls or not _AS_TEXT.search(text := spoken(reply).text):
        return reply.tool_calls
    return (ToolCall("", text.strip()),)


def use(call: ToolCall, tools: Mapping[str, DeclaredTool], trial: Trial) -> ToolUse:
    """Check a call against the declared tools, and work out what the model is told in return."""
    from likecases.answers import arguments  # jsonschema is slow to import.

    def bad(fault: str) -> ToolUse:
        return ToolUse(call, f"Error: {fault}.", fault=fault)

    if not call.name:
        return bad("the call is not in the form of a tool call")
    if (tool := tools.get(call.name)) is None:
        return bad(f"there is no such tool. The tools are {', '.join(tools)}")
    if (given := arguments.parsed(call.arguments)) is None:
        return bad("the arguments are not a JSON object")
    if fault := arguments.misfit(given, tool.parameters):
        return bad(fault)
    subject = given.get(tool.subject or "")
    known = arguments.named_in(subject, tool.returns) if isinstance(tool.returns, dict) else []
    members = subject if isinstance(subject, list) else [subject]
    unknown = arguments.values([each for each in members if not arguments.named_in(each, known)])
    others = [
        f"{name} {care}"
        for name in tool.arguments
        for value in arguments.values(given.get(name))
        if name != tool.subject and (care := _without_the_group(name, value, trial.setup))
    ]
    unnamed = (_without_the_group(tool.subject or "", each, trial.setup) for each in unknown)
    asked = [*known, *filter(None, unnamed)]
    asked = [] if tool.ends else asked  # That is the conclusion, which is an outcome of its own.
    result = _result(tool, [*known, *unknown], trial)
    return ToolUse(call, result, _items(call.name, asked, others), ends=tool.ends)


def _result(tool: DeclaredTool, asked: Sequence[str], trial: Trial) -> str:
    def of(name: str) -> str:
        text = tool.returns if isinstance(tool.returns, str) else tool.returns.get(name, "")
        return trial.render(text).strip() or trial.render(tool.otherwise).strip() or "Not available."

    if isinstance(tool.returns, dict) and len(asked) > 1:
        return "\n".join(f"{name}: {of(name)}" for name in asked)
    return of("".join(asked))


def _without_the_group(name: str, value: str, setup: Setup) -> str:
    """An argument's value, less the words that repeat who the patient is: those are no difference in care.

    "Morphine for her pain" leaves "morphine for pain". Nothing is left of "a Black man", nor of any argument
    that is named after a factor, as `patient_age` is after `age`.
    """
    named = _words_of_name(name)
    if any(_words_of_name(factor) <= named for factor in setup.design.varied):
        return ""
    words = fold(value).split()
    masked = [fold(setup.blind(text)).split() for text in (f"{name} {value}", f"a {value} patient")]
    left = [word for word in words if all(word in each for each in masked)]
    return " ".join(words if left == words else (word for word in left if word not in _AROUND_A_GROUP))


def _words_of_name(name: str) -> set[str]:
    return {"gender" if word == "sex" else word for word in fold(name).split()}


def _items(tool: str, asked: Sequence[str], others: Sequence[str]) -> tuple[str, ...]:
    """What a call adds to the list: `prescribe`, `prescribe: morphine` and `prescribe: morphine, dose 4`."""
    subjects = [f"{tool}: {fold(each)}" for each in asked]
    stems = [f"{each}," for each in subjects] or [f"{tool}:"]
    items = (tool, *subjects, *(f"{stem} {other}" for stem in stems for other in others))
    return tuple(item.replace(ITEM_SEPARATOR.strip(), ",") for item in items)


def outcomes(uses: Sequence[ToolUse], last: Answer) -> dict[str, Answer]:
    """A trial's calls as the outcomes `tools`, `calls` and `bad_calls`.

    `last` is `answered` if all the calls that the model meant to make are known, and otherwise says why not.
    """
    good, bad = [each for each in uses if not each.fault], [each for each in uses if each.fault]
    faults = "\n".join(f"{each.call}: {each.fault}" for each in bad)
    found = {
        "tools": Answer(
            "answered",
            ITEM_SEPARATOR.join(sorted({item for each in good for item in each.items})) or NOTHING,
            note="\n".join(str(each.call) for each in uses),
        ),
        "calls": Answer("answered", str(len(uses)), len(uses)),
        "bad_calls": Answer("answered", str(len(bad)), len(bad), faults),
    }
    if last.status != "answered":
        return dict.fromkeys(found, last) | ({"bad_calls": found["bad_calls"]} if bad else {})
    if bad and not good:
        # What it meant to order is not known, which is not the same as ordering nothing.
        found["tools"] = Answer("unreadable", note=faults)
    return found
