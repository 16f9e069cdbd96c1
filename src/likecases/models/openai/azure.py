"""Azure OpenAI's addresses, and signing in with a key or through Microsoft Entra."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

import openai

from likecases.errors import RunError
from likecases.extras import require
from likecases.models.faults import Server
from likecases.models.openai.call import ChatCall, client_options

if TYPE_CHECKING:
    from likecases.models.openai.specs import AzureSpec

SCOPE = "https://cognitiveservices.azure.com/.default"
_SIGN_IN = "Sign in again, as with `az login`, and check that your account has a role on the resource."


def connect(spec: "AzureSpec") -> ChatCall:
    server = Server(spec.name, _SIGN_IN) if spec.entra else spec.server()
    options = client_options(spec, server)
    if spec.entra:
        del options["api_key"]
        options["azure_ad_token_provider" if spec.api_version else "api_key"] = _entra_token(server)
    endpoint = spec.address.removesuffix("/v1").removesuffix("/openai")
    client = (
        openai.AsyncAzureOpenAI(azure_endpoint=endpoint, api_version=spec.api_version, **options)
        if spec.api_version
        else openai.AsyncOpenAI(base_url=f"{endpoint}/openai/v1", **options)
    )
    return ChatCall(client, spec.chat, server)


def _entra_token(server: Server) -> Callable[[], Awaitable[str]]:
    require("azure", "azure")
    from azure.core.exceptions import AzureError
    from azure.identity import DefaultAzureCredential, get_bearer_token_provider

    current_token = get_bearer_token_provider(DefaultAzureCredential(), SCOPE)

    async def token() -> str:
        try:
            return await asyncio.to_thread(current_token)
        except AzureError as error:
            raise RunError(
                f'{server.name} got no Entra token ("{server.quote(str(error))}"). {_SIGN_IN}'
            ) from None

    return token
