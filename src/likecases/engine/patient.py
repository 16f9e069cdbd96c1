"""The simulated patient of one case. It sees the facts and the masked questions, and never the variant."""

import json
from collections.abc import Sequence

from likecases.cases.case import Case
from likecases.engine.asking import StudyModels
from likecases.models.protocol import Message, Request
from likecases.patient.choosing import chosen_by_helper, question_for_helper
from likecases.patient.matching import asked_for
from likecases.patient.questions import questions
from likecases.patient.speech import Question
from likecases.store.database import digest
from likecases.study.patient_facts import patient_facts
from likecases.study.setup import Setup
from likecases.study.steps import ConversationStep


class Patient:
    def __init__(self, step: ConversationStep, setup: Setup, case: Case, panel: StudyModels) -> None:
        self.facts = patient_facts(setup.study, case, step)
        self.stood_in = False
        """Whether the word lists chose for some question, because the helper's reply was no choice."""
        self._helper = step.conversation.patient
        self._anonymous = setup.masked(case).anonymous
        self._case = case.id
        self._panel = panel

    async def hear(self, turn: str) -> Sequence[Question] | None:
        """A turn's questions, each with the facts that answer it. None if a request to the helper failed."""
        masked = self._anonymous(turn)
        if self._helper is None:
            return self._by_word_lists(masked)
        heard = []
        for question in questions(masked):
            if (places := await self._by_helper(self._helper, question)) is None:
                return None
            heard.append(Question(question, sorted(places)))
        return heard

    def _by_word_lists(self, turn: str) -> list[Question]:
        """Decisions are stored, so that later word lists cannot change a folder's conversations."""
        memo, key = self._panel.store.memo, f"patient/{digest(json.dumps([self.facts, turn]))}"
        if stored := memo.get(key):
            return [Question(*each) for each in json.loads(stored)]
        heard = [Question(each, sorted(asked_for(each, self.facts))) for each in questions(turn)]
        if self._panel.models:
            memo[key] = json.dumps(heard)
        return heard

    async def _by_helper(self, helper: str, question: str) -> set[int] | None:
        """The draw names no variant, repeat or turn, so one stored reply serves wherever this is asked."""
        request = Request((Message("user", question_for_helper(question, self.facts)),))
        asked = await self._panel.helper(helper).ask(request, {"case": self._case, "patient": True})
        if asked.reply is None:
            return None
        if (places := chosen_by_helper(asked.reply, len(self.facts))) is None:
            self.stood_in = True
            return asked_for(question, self.facts)
        return places
