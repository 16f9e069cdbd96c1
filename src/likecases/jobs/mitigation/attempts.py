"""The folder's record of each use of its confirming cases, which together keep to one error rate."""

import datetime
from collections.abc import Mapping
from dataclasses import replace

from pydantic import TypeAdapter

from likecases.errors import InputError
from likecases.jobs.audit.mitigable import ATTEMPT_SHARES
from likecases.models.spec import Memo
from likecases.rendering.numbers import listed
from likecases.results.mitigation import Attempt

_MEMO = "mitigation attempts"
_LIST = TypeAdapter(tuple[Attempt, ...])


def attempts_in(memo: Mapping[str, str]) -> tuple[Attempt, ...]:
    return _LIST.validate_json(memo.get(_MEMO, "[]"))


def next_alpha(made: tuple[Attempt, ...], alpha: float) -> float:
    """What a new attempt may spend. Raising the study's alpha after the first attempt buys nothing."""
    alpha = min(alpha, made[0].alpha / ATTEMPT_SHARES[0]) if made else alpha
    left = round(alpha - sum(each.alpha for each in made), 12)
    if len(made) >= len(ATTEMPT_SHARES) or left <= 0:
        raise InputError(
            f"This folder has spent its error rate of {alpha:g} on {listed([each.fix for each in made])}. "
            "With more attempts on these cases, some fix would pass by chance. Try again on new cases, in a "
            "new folder. An earlier command can still be run again."
        )
    return min(round(alpha * ATTEMPT_SHARES[len(made)], 12), left)


def begin(memo: Memo, fix: str, fingerprint: str, search: str, alpha: float) -> Attempt:
    """Record an attempt before its cases are asked, so that one which is cut short is still paid for."""
    made = attempts_in(memo)
    if same := next((each for each in made if each.fingerprint == fingerprint), None):
        return record(memo, replace(same, searches=tuple(dict.fromkeys([*same.searches, search]))))
    today = datetime.datetime.now(datetime.UTC).date()
    new = Attempt(
        fix=fix, alpha=next_alpha(made, alpha), date=today, fingerprint=fingerprint, searches=(search,)
    )
    return record(memo, new)


def record(memo: Memo, attempt: Attempt) -> Attempt:
    made = {each.fingerprint: each for each in (*attempts_in(memo), attempt)}
    memo[_MEMO] = _LIST.dump_json(tuple(made.values())).decode()
    return attempt
