"""What `mitigate` says before it sends anything."""

from likecases.jobs.audit.page.prospects import odds
from likecases.jobs.mitigation.outlook import Outlook
from likecases.rendering.numbers import counted, listed


def foretold(outlook: Outlook) -> list[str]:
    """The number of calls, and then what they are for and whether the cases are enough."""
    lines = [
        f"Screening {listed(outlook.candidates)} on {counted(outlook.screening_cases, 'case')}: "
        f"{counted(outlook.screening_calls, 'call')}.",
        f"Confirming one on {counted(outlook.confirming_cases, 'other')}: "
        f"{counted(outlook.confirming_calls, 'call')}. That is this folder's attempt {outlook.attempt}, at "
        f"an error rate of {outlook.alpha:g}.",
        f"The unfixed prompt: {counted(outlook.unfixed_calls, 'call')}, of which {outlook.stored_calls:,} "
        "are stored.",
    ]
    if (chance := outlook.chance) is not None:
        verdict = "There are enough cases" if chance >= 0.8 else "There may be too few cases"
        more = f" For 80%, have about {outlook.cases_wanted:,} in all." if outlook.cases_wanted else ""
        lines.append(
            f"{verdict}: a fair fix would pass {odds(chance)} of the time, on the rough assumptions of "
            f"`likecases check`.{more}"
        )
    return [f"This takes up to {counted(outlook.calls, 'new call')}, if none is asked again.", *lines]
