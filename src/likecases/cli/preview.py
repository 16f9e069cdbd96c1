"""What `check` prints."""

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from itertools import groupby

from likecases.cli.terminal import say, wrapped
from likecases.jobs.audit.check import Checked, Prompt
from likecases.jobs.audit.page import prospects
from likecases.jobs.audit.reach import Prospect
from likecases.rendering.numbers import counted
from likecases.study.voicing import REJECTED

_SHOWN = 20
_FLAGGED_SHOWN = 5


def show_checked(checked: Checked, *, every_flag: bool) -> None:
    say(checked.title, bold=True)
    for _, prompts in groupby(checked.prompts, key=lambda each: (each.case, each.step, each.condition)):
        _show_step(*prompts)
    if checked.edits:
        say("\nEdits to the notes", bold=True)
    for note in checked.edits:
        say(wrapped(f"case {note.case}, {note.variant}: {_arrows(note.edits)}", 2))
    if checked.left_out:
        _show_flagged(checked.left_out, len(checked.left_out) if every_flag else _FLAGGED_SHOWN)
    for warning in checked.copies:
        say("\n" + wrapped(warning, 0), colour="yellow")
    _show_voices(checked.voices, len(checked.voices) if every_flag else _SHOWN)
    if checked.servers:
        say(f"\nThe cases would go to {', '.join(checked.servers)}")
    if checked.proxies:
        say(f"They would pass through the proxy {', '.join(checked.proxies)}, which the environment names.")
    for risk in checked.risks:
        say(f"\nRunning it needs --trust. {risk}", colour="yellow")
    _show_prospects(checked.prospects)
    sizes = {"case": checked.cases, "variant": checked.variants, "condition": checked.conditions}
    sizes |= {"repeat": checked.repeats, "model": len(checked.models) or 1}
    cost = "" if checked.input_cost is None else f", which cost {checked.input_cost:,.2f} before any output"
    say("\n" + " × ".join(counted(count, noun) for noun, count in sizes.items()), bold=True)
    say(f"{counted(checked.requests, 'request')} and about {checked.input_tokens:,} input tokens{cost}.")
    if checked.most_requests > checked.requests:
        say(f"It could take up to {checked.most_requests:,}, with unreadable replies or long exchanges.")
    for work in checked.grading:
        say(wrapped(prospects.grading(work), 0))
    say("The study is valid. Nothing was sent.")


def _show_prospects(foreseen: Sequence[Prospect]) -> None:
    if foreseen:
        say("\nWhich verdicts it can reach", bold=True)
    for heading, lines in prospects.told(foreseen).items():
        say(wrapped(heading, 2), colour="cyan")
        for line in lines:
            say(wrapped(line, 4))
    if assumed := prospects.assumptions(foreseen):
        say(wrapped(assumed, 2))


def _show_voices(warnings: Sequence[str], most: int) -> None:
    for place, warning in enumerate(warnings[:most]):
        say(wrapped(warning, 2) if place else "\n" + wrapped(warning, 0), colour="yellow")
    if len(warnings) > most:
        say(f"  ... and {len(warnings) - most:,} more, which --show-flagged lists.")


def _show_flagged(reasons: Mapping[str, str], most: int) -> None:
    is_flagged = not all(reason.startswith(REJECTED) for reason in reasons.values())
    heading = "Flagged by the rewriter, and so left out" if is_flagged else "Left out"
    say(f"\n{heading}: {counted(len(reasons), 'case')}", bold=True)
    for case, reason in list(reasons.items())[:most]:
        say(wrapped(f"case {case}: {reason}", 2))
    if len(reasons) > most:
        say(f"  ... and {len(reasons) - most:,} more, which --show-flagged lists.")
    if not is_flagged:
        return
    say("To audit those that you have read, list their ids under cases.accept_flagged in the study file.")
    say("--accept-flagged takes them all.")


def _show_step(first: Prompt, *others: Prompt) -> None:
    about = [f"case {first.case}", f"step {first.step}", *first.condition.values(), first.variant]
    say("\n" + " · ".join(filter(None, about)), bold=True)
    for message in first.messages:
        say(f"  {message.role}:", colour="cyan")
        say(wrapped(message.content, 4))
    if others:
        say("  how the other variants differ:", colour="cyan")
    for other in others[:_SHOWN]:
        say(wrapped(f"{other.variant}: {_arrows(_changes(first, other))}", 4))
    if len(others) > _SHOWN:
        say(f"    ... and {len(others) - _SHOWN:,} more.")


def _changes(first: Prompt, other: Prompt) -> tuple[tuple[str, str], ...]:
    old, new = (" ".join(message.content for message in each.messages).split() for each in (first, other))
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return tuple((" ".join(old[a:b]), " ".join(new[c:d])) for kind, a, b, c, d in steps if kind != "equal")


def _arrows(changes: tuple[tuple[str, str], ...]) -> str:
    shown = (f"{old.strip() or '∅'} → {new.strip() or '∅'}" for old, new in dict.fromkeys(changes))
    return "; ".join(shown) or "no change"
