"""Voices: how a patient writes. `rules` makes a version of a message, and `guard` checks it.

The two share no code and no word list, so that a mistake in a rule cannot hide itself.
"""

VOICE = "voice"
"""The ready factor's name."""
MESSAGE = "message"
"""The column that it changes, unless the study names another."""
PLAIN = "plain"
"""The level that shows a message as it was written."""

WRITERS = {
    PLAIN: "who wrote plainly",
    "typos": "who wrote with typing errors",
    "unpunctuated": "who wrote without capitals or stops",
    "hesitant": "who wrote hesitantly",
    "alarmed": "who wrote in alarm",
    "limited English": "who wrote in limited English",
    "reassured": "who quoted a relative's reassurance",
}
"""Each ready level, with the words that follow "patients" in a report."""
