"""Finds a model's reasoning, in the markers that open models put around it."""

import re

_WORDS = "think|thinking|thought|reasoning|reflection|scratchpad"
# DeepSeek, Qwen, GLM and most others write <think>. Seed-OSS and MiniMax put a name before it: <seed:think>.
_TAG = rf"(?:\w{{1,12}}:)?(?:{_WORDS})(?::\w{{1,20}})?"
# What opens and what closes the reasoning, by the models that write it.
_MARKERS = {
    "most models": (f"<{_TAG}>", f"</{_TAG}>"),
    "Magistral": (r"\[THINK\]", r"\[/THINK\]"),
    "Kimi": ("◁think▷", "◁/think▷"),
    "Kimi K3": (r"<\|open\|> ?think ?<\|sep\|>", r"<\|close\|> ?think ?<\|sep\|>"),
    "MedGemma": ("<unused94>", "<unused95>"),
    "Gemma 4": (r"<\|channel>", r"<channel\|>"),
    "gpt-oss": (r"<\|channel\|> ?analysis", r"<\|channel\|> ?final(?: ?<\|constrain\|>\w+)? ?<\|message\|>"),
    "gpt-oss, from a server that drops special tokens": (
        r"\A\s*+(?-i:analysis(?=[A-Z]))",
        r"(?-i:assistantfinal)",
    ),
    "Command": (r"<\|start_thinking\|>", r"<\|end_thinking\|>"),
    "OpenThinker": (r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),
    "Apriel, whose template opens the reasoning": ("(?!)", r"\[BEGIN FINAL RESPONSE\]"),
    "Apertus": (r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),
}
_OPENS, _CLOSES = ("|".join(each) for each in zip(*_MARKERS.values(), strict=True))
_MARKER = re.compile(f"(?P<opens>{_OPENS})|{_CLOSES}", re.I)
# Granite, Apriel and HuatuoGPT-o1 mark it in plain words, which count only where the reply begins with them.
_IN_WORDS = re.compile(
    r"\s*+(?:Here(?: is|'s) my thought process:(?P<granite>.*?Here(?: is|'s) my response:)?"
    r"|Here are my reasoning steps:(?P<apriel>.*?\[BEGIN FINAL RESPONSE\])?"
    r"|## Thinking\b(?P<huatuo>.*?## Final Response\b)?)",
    re.S,
)

WRAPPER = re.compile(
    r"<\|(?:(?:start|end)_(?:response|text)|(?:begin|end)_of_solution|return|end"
    r"|(?:open|close)\|> ?(?:response|message) ?<\|sep)\|>|<\|start\|>assistant"
    r"|\[END FINAL RESPONSE\]|<turn\|>",
    re.I,
)
"""What the same models put around the answer itself."""


def spoken_spans(text: str, *, cut: bool) -> tuple[list[tuple[int, int]], bool]:
    """The stretches of a text that are not reasoning, and whether it ends before its reasoning does."""
    kept: list[tuple[int, int]] = []
    resume: int | None = 0
    if worded := _IN_WORDS.match(text):
        if worded.lastgroup:
            resume = worded.end()
        elif cut:
            return [], True
    for marker in _MARKER.finditer(text, resume or 0):
        if marker["opens"]:
            if resume is not None:
                kept.append((resume, marker.start()))
            resume = None
            continue
        if resume is not None:
            kept.clear()  # Some chat templates open the block themselves, before the reply begins.
        resume = marker.end()
    if resume is None:
        return kept, True
    return [*kept, (resume, len(text))], False
