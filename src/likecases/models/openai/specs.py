"""The providers that speak one of OpenAI's two wire formats, and how each differs."""

import os
from typing import TYPE_CHECKING, ClassVar, Self
from urllib.parse import quote, urlencode

from pydantic import Field, PositiveInt, model_validator

from likecases.models.faults import Server
from likecases.models.hosted import NO_KEY, HostedSpec, headers_in
from likecases.models.openai import azure
from likecases.models.openai.chat import Chat, Dialect
from likecases.models.openai.responses import Responses
from likecases.models.paced import Call
from likecases.models.protocol import Model
from likecases.models.spec import Memo

if TYPE_CHECKING:
    from likecases.models.endpoint import Endpoint
    from likecases.models.openai.call import OpenAICall

ACCOUNT_HEADERS = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}


class CompatibleSpec(HostedSpec):
    """A server with OpenAI's API."""

    may_call_tools = True
    dialect: ClassVar[Dialect] = Dialect()

    def wire(self, server: Server) -> Chat | Responses:
        return Chat(self.model, server, self.dialect)

    def headers(self, server: Server) -> dict[str, str]:
        return {"Authorization": f"Bearer {server.key or NO_KEY}"}

    def endpoint(self, server: Server, path: str) -> "Endpoint":
        from likecases.models.endpoint import Endpoint

        return Endpoint(self.address + path, server, self.headers(server))

    def connect(self) -> Call:
        return self.call()

    def call(self) -> "OpenAICall":
        from likecases.models.openai.call import OpenAICall

        server = self.server()
        wire = self.wire(server)
        return OpenAICall(self.endpoint(server, wire.path), wire)


class OpenAISpec(CompatibleSpec):
    batch: bool = False
    batch_size: int = Field(50_000, ge=1, le=50_000)

    default_url = "https://api.openai.com/v1"
    url_variable = "OPENAI_BASE_URL"
    key_variable = "OPENAI_API_KEY"
    own_domains = (".api.openai.com",)
    dialect = Dialect(limit_field="max_completion_tokens", fields={"store": False})

    @property
    def is_call_by_call(self) -> bool:
        return not self.batch

    def headers(self, server: Server) -> dict[str, str]:
        """The key, and the headers that OpenAI's SDK takes from the environment, if they may go here."""
        account = {name: os.environ.get(variable, "") for name, variable in ACCOUNT_HEADERS.items()}
        account = {name: value for name, value in account.items() if value and not self.is_elsewhere}
        custom = {} if self.base_url else headers_in("OPENAI_CUSTOM_HEADERS")
        return super().headers(server) | {name.title(): value for name, value in account.items()} | custom

    def open(self, memo: Memo) -> Model:
        if not self.batch:
            return super().open(memo)
        from likecases.models.openai.batch import BatchModel

        return BatchModel(self, memo)


class OpenAIResponsesSpec(OpenAISpec):
    def wire(self, server: Server) -> Responses:
        return Responses(self.model, server)


class AzureSpec(CompatibleSpec):
    """`model` is the deployment's name, and `base_url` the resource's endpoint."""

    entra: bool = False
    entra_scope: str | None = None
    """What the token is for, if a gateway has its own scope. By default, that of the resource's cloud."""
    api_version: str | None = None

    url_variable = "AZURE_OPENAI_ENDPOINT"
    key_variable = "AZURE_OPENAI_API_KEY"
    dialect = Dialect(limit_field="max_completion_tokens")

    @model_validator(mode="after")
    def _signs_in_one_way(self) -> Self:
        if self.entra and self.api_key_env:
            raise ValueError("give either entra or api_key_env, not both")
        if self.entra_scope and not self.entra:
            raise ValueError("entra_scope needs `entra: true`")
        return self

    @property
    def is_elsewhere(self) -> bool:
        # Anyone can have a resource under azure.com, so only the one in the user's environment is theirs.
        return self.base_url not in (None, os.environ.get(self.url_variable, "").rstrip("/"))

    def risk(self) -> str | None:
        if not (self.entra and self.is_elsewhere):
            return super().risk()
        scope = f", good for {self.entra_scope}," if self.entra_scope else ""
        token = f"It sends a token for your Microsoft Entra account{scope} to {self.base_url}."
        return " ".join(filter(None, (token, super().risk())))

    def server(self) -> Server:
        return Server(self.name, azure.SIGN_IN, "", self.own_headers()) if self.entra else super().server()

    def endpoint(self, server: Server, path: str) -> "Endpoint":
        from likecases.models.endpoint import Endpoint

        root = self.address.removesuffix("/v1").removesuffix("/openai")
        url, headers = f"{root}/openai/v1{path}", self.headers(server)
        if self.api_version:
            deployment = f"/deployments/{quote(self.model, safe='')}" if path == Chat.path else ""
            url = f"{root}/openai{deployment}{path}?{urlencode({'api-version': self.api_version})}"
            headers = {"Api-Key": server.key or NO_KEY}
        if self.entra:
            scope = self.entra_scope or azure.usual_scope(root)
            return Endpoint(url, server, {}, azure.entra_token(server, scope))
        return Endpoint(url, server, headers)


class AzureResponsesSpec(AzureSpec):
    def wire(self, server: Server) -> Responses:
        return Responses(self.model, server)


class GeminiSpec(CompatibleSpec):
    may_give_probabilities = False
    default_url = "https://generativelanguage.googleapis.com/v1beta/openai"
    key_variable = "GEMINI_API_KEY"
    own_domains = (".generativelanguage.googleapis.com",)
    dialect = Dialect(seed=False, logprobs=False)


class VLLMSpec(CompatibleSpec):
    concurrency: PositiveInt = 32

    default_url = "http://127.0.0.1:8000/v1"


class LlamaCppSpec(CompatibleSpec):
    concurrency: PositiveInt = 4

    default_url = "http://127.0.0.1:8080/v1"
    # With the cache, a prompt's probabilities can depend on which prompt came before it.
    dialect = Dialect(fields={"cache_prompt": False})


class OllamaSpec(CompatibleSpec):
    concurrency: PositiveInt = 2

    default_url = "http://127.0.0.1:11434/v1"
    dialect = Dialect(checks_truncation=True)

    def connect(self) -> Call:
        from likecases.models.openai.ollama import OllamaCall

        return OllamaCall(self.call(), self.address.removesuffix("/v1"))
