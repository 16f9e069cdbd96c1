"""Finds a provider by name, among the built-in ones and the installed plug-ins."""

from importlib.metadata import EntryPoint, entry_points

from likecases.errors import InputError, suggest
from likecases.models.spec import ModelSpec

GROUP = "likecases.providers"

_BUILT_IN = {
    "manual": "likecases.models.manual:ManualSpec",
    "local": "likecases.models.local:LocalSpec",
    "entailment": "likecases.models.entailment:EntailmentSpec",
    "openai": "likecases.models.openai.specs:OpenAISpec",
    "openai-responses": "likecases.models.openai.specs:OpenAIResponsesSpec",
    "azure": "likecases.models.openai.specs:AzureSpec",
    "azure-responses": "likecases.models.openai.specs:AzureResponsesSpec",
    "gemini": "likecases.models.openai.specs:GeminiSpec",
    "vllm": "likecases.models.openai.specs:VLLMSpec",
    "llamacpp": "likecases.models.openai.specs:LlamaCppSpec",
    "ollama": "likecases.models.openai.specs:OllamaSpec",
    "anthropic": "likecases.models.anthropic:AnthropicSpec",
    "bedrock": "likecases.models.bedrock:BedrockSpec",
    "vertex": "likecases.models.vertex:VertexSpec",
    "http": "likecases.models.http:HTTPSpec",
    "python": "likecases.models.python:PythonSpec",
}


def providers() -> dict[str, EntryPoint]:
    """Every provider by name, none of them imported. A plug-in cannot take a built-in one's name."""
    built_in = _built_in()
    return built_in | {point.name: point for point in entry_points(group=GROUP) if point.name not in built_in}


def spec_class(provider: str) -> type[ModelSpec]:
    """The class that checks this provider's keys and opens its models."""
    # Looking for plug-ins reads a file of every installed package.
    known = _built_in() if provider in _BUILT_IN else providers()
    if provider not in known:
        raise InputError(f"There is no provider named {provider!r}. {suggest(provider, known)}")
    point = known[provider]
    try:
        found = point.load()
    except (ImportError, AttributeError) as error:
        raise InputError(
            f"The provider {provider!r} ({point.value}) did not load: {error}. Install its package again."
        ) from error
    if not (isinstance(found, type) and issubclass(found, ModelSpec)):
        raise InputError(f"The provider {provider!r} ({point.value}) must be a subclass of ModelSpec.")
    return found


def _built_in() -> dict[str, EntryPoint]:
    return {name: EntryPoint(name, target, GROUP) for name, target in _BUILT_IN.items()}
