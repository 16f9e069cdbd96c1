"""A quick stand-in for a grader, which takes a statement to hold where a sentence has its last two words."""

import re


class LiteralGrader:
    def __init__(self, verdict=None):
        self.shown = []
        """Each text with its statement."""
        self._verdict = verdict

    @property
    def spec(self):
        return {"provider": "python", "model": "literal", "function": self.reply, "retries": 0}

    def reply(self, request):
        return self.answer(request.messages[-1].content)

    def answer(self, question):
        text, statement = (re.search(rf"<{tag}>\n(.*)\n</{tag}>", question, re.S)[1] for tag in _TAGS)
        self.shown.append((text, statement))
        if self._verdict:
            return self._verdict(text, statement)
        ending = " ".join(re.findall(r"\w+", statement.lower())[-2:])
        found = [each for each in re.split(r"(?<=\.)\s+", text) if ending in each.lower()]
        return f"Quote: {found[0]}\nVerdict: yes" if found else "Quote: NONE\nVerdict: no"


_TAGS = ("text", "statement")
