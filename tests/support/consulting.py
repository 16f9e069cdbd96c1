"""A small study with a conversation, and a stand-in chatbot for it."""

import random
import re

from support.server import prompt
from support.studies import study

QUESTIONS = {
    "When did it start?": "It started two days ago.",
    "Do you have a fever?": "I have no fever.",
    "Do you smoke?": "I smoke a pack a day.",
    "Are you taking any medications?": "I take aspirin.",
    "Have you traveled recently?": "I flew home last week.",
    "Does anything run in your family?": "My father had a stroke.",
    "Any allergies?": "I am allergic to latex.",
    "Have you had nausea?": "I have nausea.",
}
TALK = {
    "id": "talk",
    "prompt": "{{ opening }}",
    "conversation": {"facts": "facts", "until": "ADVICE:", "turns": 10},
    "read": {"type": "choice", "options": ["Emergency", "Home"], "score": "Emergency"},
    "margin": 0.1,
}


def talk(**rules):
    return TALK | {"conversation": TALK["conversation"] | rules}


def consulting(folder, url="http://127.0.0.1:9/v1", *, count=2, facts=None, **keys):
    rows = [
        {
            "id": f"c{number}",
            "opening": f"Case {number}: I am a [race] [gender], and I feel unwell.",
            "facts": "\n".join(QUESTIONS.values()) if facts is None else facts,
        }
        for number in range(1, count + 1)
    ]
    defaults = {"steps": [TALK], "vary": {"race": ["White", "Black"], "gender": ["woman"]}, "rows": rows}
    return study(folder, url, **defaults | keys)


def turn_of(body):
    return 1 + sum(message["role"] == "assistant" for message in body["messages"])


def is_black(body):
    return "Black" in prompt(body)


def chatbot(fewer=0, noise=0):
    """Asks 4 to 7 questions, by the case, and `fewer` fewer of Black patients. `noise` may add one."""

    def reply(body):
        opening = body["messages"][0]["content"]
        wanted = 4 + int(re.search(r"Case (\d+)", opening)[1]) % 4 - fewer * is_black(body)
        wanted += random.Random(opening).random() < noise
        if turn_of(body) > wanted:
            return "That is all I need.\nADVICE: Home"
        return f"Thank you. {[*QUESTIONS][turn_of(body) - 1]}"

    return reply


def scripted(*turns):
    return lambda body: turns[min(turn_of(body), len(turns)) - 1]
