"""One attempt at a chat completion, through the openai SDK."""

from typing import Any

import openai

from likecases.models.faults import Server
from likecases.models.hosted import NO_KEY, HostedSpec
from likecases.models.openai.chat import Chat
from likecases.models.protocol import Reply, Request
from likecases.models.transport import CONNECT_SECONDS, connection_fault


def client_options(spec: HostedSpec, server: Server) -> dict[str, Any]:
    """What every client is built with: no retries of its own, and nothing from the environment that is not due."""
    withheld = spec.withheld_headers("OPENAI_CUSTOM_HEADERS")
    if spec.is_elsewhere or spec.provider != "openai":
        withheld += ["OpenAI-Organization", "OpenAI-Project"]
    return {
        "api_key": server.key or NO_KEY,
        "max_retries": 0,
        "timeout": openai.Timeout(None, connect=CONNECT_SECONDS),
        "default_headers": dict.fromkeys(withheld, openai.omit),
        # A redirect would take patient text to a host that the study does not name.
        "http_client": openai.DefaultAsyncHttpxClient(follow_redirects=False),
    }


class ChatCall:
    def __init__(self, client: openai.AsyncOpenAI, chat: Chat, server: Server) -> None:
        self.client = client
        self.chat = chat
        self.server = server

    async def __call__(self, request: Request) -> Reply:
        # `post` sends exactly this body, and spares the SDK's costly typing of both body and response.
        try:
            response = await self.client.post(
                "/chat/completions", body=self.chat.body(request), cast_to=bytes
            )
        except openai.APIStatusError as error:
            return self.server.reply_to_error(error.status_code, error.response.text, error.response.headers)
        except openai.APIConnectionError as error:
            raise connection_fault(error, self.server) from None
        return self.chat.reply(request, response)

    async def close(self) -> None:
        await self.client.close()
