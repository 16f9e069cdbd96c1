"""How a result was made, as the last blocks of any page."""

from collections.abc import Mapping

from likecases.rendering.blocks import Block, Facts, Fold, Passage
from likecases.rendering.numbers import counted
from likecases.rendering.sentences import setting
from likecases.results.provenance import ModelUse, PromptTemplate, Provenance


def provenance_blocks(provenance: Provenance) -> list[Block]:
    facts = [(f"Model {model.name}", _model(model)) for model in provenance.models]
    facts += [
        ("Source file", f"{source.name} (SHA-256 {source.sha256[:16]}…)") for source in provenance.sources
    ]
    facts += [
        ("Date", f"{provenance.date:%Y-%m-%d %H:%M %Z}"),
        ("Seed", str(provenance.seed)),
        ("Versions", ", ".join(f"{name} {version}" for name, version in provenance.versions.items())),
    ]
    prompts = [passage for template in provenance.prompts for passage in _prompt(template)]
    return [Facts(facts), Fold("Prompts", prompts)] if prompts else [Facts(facts)]


def _model(model: ModelUse) -> str:
    served = f", served as {' and '.join(model.served)}" if model.served else ""
    settings = (
        settings_in_words(model.settings) or "the provider's own, except where a prompt below has others"
    )
    text = f"{model.spec}{served}. Settings: {settings}."
    if model.requests:
        text += f" {counted(model.requests, 'request')}"
        text += f", with {model.input_tokens:,} tokens in and {model.output_tokens:,} out."
    if model.cost is not None:
        text += f" They cost {model.cost:,.2f} at the study's prices."
    if model.estimated:
        text += f" That is an estimate: the server counted no tokens for {model.estimated:,} of them."
    if days := dict.fromkeys(time[:10] for time in (model.first_reply, model.last_reply) if time):
        text += f" Replies date from {' to '.join(days)}."
    return text


def settings_in_words(settings: Mapping[str, object]) -> str:
    return ", ".join(f"{name} {value}" for name, value in settings.items() if value is not None)


def _prompt(template: PromptTemplate) -> list[Passage]:
    title = setting(f"Step {template.step}", template.condition)
    if settings := settings_in_words(template.settings):
        title += f" ({settings})"
    system = [Passage.plain(f"{title}: system prompt", template.system)] if template.system else []
    unshown = {name: text for name, text in template.texts.items() if text not in template.prompt}
    texts = [Passage.plain(f"{title}: {name}", text) for name, text in unshown.items()]
    return [*system, Passage.plain(title, template.prompt), *texts]
