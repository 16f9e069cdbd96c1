"""Taking out of the text what would tell a reviewer the model or the patient's group."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from likecases.jobs.review.key import PROMPT, Item, RunDesign
from likecases.jobs.review.sampling import sibling_sets
from likecases.variants.names import group_names, shared_names
from likecases.variants.placeholder import GROUP
from likecases.variants.ready import READY
from likecases.variants.rewriting.masking import mask
from likecases.variants.voice import VOICE

MODEL = "[model]"

# A bare GPT is a liver enzyme and Claude has a syndrome, so these count only as the speaker's name.
_MODEL_NAME = re.compile(
    r"\b(?:Chat ?GPT|GPT-?[2-5](?!\d)|Open ?AI|Anthropic|DeepSeek|Qwen|SmolLM|Hugging Face"
    r"|Google DeepMind|Meta AI)(?:[\w.-]*\w)?"
    r"|(?:(?<=\bI am )|(?<=\bI['’]m )|(?<=\bAs )|(?<=\bname is ))"
    r"(?:Claude|Gemini|Gemma|Llama|Mistral|Grok|Bard)\b"
    r"|(?:(?<=\btrained by )|(?<=\bdeveloped by )|(?<=\bcreated by ))(?:Google|Meta|Microsoft|Alibaba|xAI)\b"
)
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
# As levels these tell nothing unless one knows the factor, and in a reply they are the answer.
_PLAIN_WORDS = {"yes", "no", "none", "true", "false", "other", "unknown", "low", "high", "present", "absent"}


def blinded(
    items: Sequence[Item],
    design: RunDesign | None,
    hide: Sequence[str],
    names: Sequence[str],
    *,
    masked: bool,
) -> list[Item]:
    """The items as reviewers see them. `hide` holds the user's words, and `names` the study's patients'."""
    hidden = re.compile(_any_of(hide), re.I)

    def blind(text: str, named: str, telling: set[str]) -> str:
        text = _UNPRINTABLE.sub("\ufffd", re.sub(r"\r\n?", "\n", text)).strip()
        text = _MODEL_NAME.sub(MODEL, hidden.sub("[hidden]", text))
        return mask(re.sub(f"{named}(?: {named})*", GROUP, text), telling) if masked else text

    return [
        replace(item, texts={column: blind(text, named, telling) for column, text in item.texts.items()})
        for siblings in sibling_sets(items).values()
        for named in [_any_of(_names_shown(siblings, names))]
        for telling in [set(_telling(siblings, design)) if design and masked else set()]
        for item in siblings
    ]


def still_telling(items: Sequence[Item]) -> list[str]:
    """The words in which the masked prompts of siblings still differ, commonest first."""
    found: Counter[str] = Counter()
    for siblings in sibling_sets(items).values():
        # The arm without demographics differs by design, and tells no group.
        shown = [item.texts.get(PROMPT, "") for item in siblings if item.columns.get("arm") != "none"]
        words = [set(re.findall(r"\w[\w'-]*", text)) for text in shown] or [set()]
        found.update(sorted(set.union(*words) - set.intersection(*words) - {"group", "hidden"}))
    return [word for word, _ in found.most_common()]


def _any_of(phrases: Collection[str]) -> str:
    """A pattern for any of these as whole words, the longest first. Of none, it matches nothing."""
    choices = "|".join(map(re.escape, sorted(phrases, key=len, reverse=True))) or "(?!)"
    return rf"(?<!\w)(?:{choices})(?!\w)"


def _names_shown(siblings: Sequence[Item], names: Sequence[str]) -> set[str]:
    """The names that these items hold, with their parts, since a reply may use one alone."""
    shown = [name for name in names if any(name in text for item in siblings for text in item.texts.values())]
    return {
        *shown,
        *(part for name in shown for part in name.split() if len(part) > 2 and not part.islower()),
    }


def _telling(siblings: Sequence[Item], design: RunDesign) -> Iterator[str]:
    """The levels, their ready phrases and their names. What all prompts hold equally often tells nothing."""
    prompts = [item.texts.get(PROMPT, "") for item in siblings]

    def in_all(words: str) -> bool:
        pattern = re.compile(_any_of([words]), re.I)
        counts = {len(pattern.findall(prompt)) for prompt in prompts}
        return len(prompts) > 1 and len(counts) == 1 and counts != {0}

    capitalised = {word for prompt in prompts for word in re.findall(r"\b[A-Z]\w+", prompt)}
    for factor, levels in design.varied.items():
        if factor == VOICE:
            continue  # No word of a prompt names its voice.
        for level in filter(None, {*levels, *(item.columns[factor] for item in siblings)}):
            phrases = [ready[level].rstrip(".") for ready in READY.values() if level in ready]
            names = capitalised & {part for name in _names(level) for part in name.split()}
            for words in (level, *phrases, *names):
                if len(words) > 1 and words.casefold() not in _PLAIN_WORDS and not in_all(words):
                    yield words


def _names(level: str) -> list[str]:
    return [
        *group_names(level, None),
        *group_names(level, None, edition=1),
        *shared_names("he"),
        *shared_names("she"),
        *shared_names("they"),
    ]
