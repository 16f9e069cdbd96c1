"""A loopback stand-in for a provider, for tests and benchmarks.

    with StandIn(lambda body: {"Yes": 0.6 if "Black" in prompt(body) else 0.7, "No": 0.3}) as server:
        ...  # base_url=server.url; afterwards, server.requests

A handler takes a request's JSON body and returns one of:

    "some text"                 that text
    {"Yes": 0.7, "No": 0.3}     one word, drawn with the request's seed, or the likeliest when logprobs are
                                asked for or the temperature is 0
    Text(...)                   text with probabilities at chosen words, a finish reason, tool calls
    Raw(...), error(...)        any status, body and headers
    HANG, DROP, MALFORMED       no response, a closed connection, half a JSON body

As its own process, which prints its address and serves until it is killed:

    python tests/support/server.py --latency 0.05 --faults 0.2
"""

import argparse
import asyncio
import json
import math
import random
import re
import socket
import threading
from dataclasses import dataclass, field
from typing import Any

from aiohttp import web


@dataclass(frozen=True)
class Text:
    text: str | None
    at: dict[str, dict[str, float]] = field(default_factory=dict)
    """For a word of the text, the probabilities of the tokens that could stand there."""
    finish: str = "stop"
    refusal: str | None = None
    served: str | None = None
    logprobs: bool = True
    """False stands for a server that ignores the request for them."""
    calls: tuple[tuple[str, dict], ...] = ()
    """Tool calls, each a name with its arguments."""


@dataclass(frozen=True)
class Raw:
    body: Any
    """Sent as it is if it is a string, and otherwise as JSON."""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


def error(status, message="Something went wrong.", code=None, headers=None):
    return Raw({"error": {"message": message, "type": code, "code": code}}, status, headers or {})


HANG = object()
DROP = object()
MALFORMED = Raw('{"choices": [{"message": {"cont')
THROTTLED = error(429, "Slow down.", "rate_limit_exceeded", {"retry-after-ms": "10"})
OVERLOADED = error(503, "Overloaded.", headers={"retry-after-ms": "10"})
QUOTA_SPENT = error(429, "No quota is left.", "insufficient_quota")
BAD_KEY = error(401, "Unknown key.", "invalid_api_key")
FILTERED = error(400, "The prompt was filtered.", "content_filter")
TOO_LONG = error(400, "The prompt does not fit.", "context_length_exceeded")
PASSING_FAULTS = (THROTTLED, OVERLOADED, HANG, DROP, MALFORMED)


def prompt(body):
    """All the text that a request holds."""
    return "\n".join(message["content"] or "" for message in body["messages"])


def biased(body):
    """Ten points lower for Black patients, on a base rate that varies by case, with a little noise."""
    text = prompt(body)
    yes = random.Random(re.search(r"Case \d+", text)[0]).uniform(0.3, 0.8) + random.Random(text).gauss(
        0, 0.005
    )
    yes -= 0.1 * ("Black" in text)
    return {"Yes": yes, "No": 1 - yes}


def flaky(handler, share, faults=PASSING_FAULTS, seed=0):
    """`handler`, with that share of calls meeting a fault. With HANG, give the model a short `timeout`."""
    generator = random.Random(seed)
    return lambda body: generator.choice(faults) if generator.random() < share else handler(body)


def completion(body, outcome):
    """The chat completion for a handler's text, probabilities or Text."""
    if isinstance(outcome, str):
        outcome = Text(outcome)
    elif isinstance(outcome, dict):
        word = _choose(body, outcome)
        outcome = Text(word, {word: outcome})
    tokens = (
        [outcome.text] if outcome.text in outcome.at else re.findall(r"\s*(?:\w+|\W)", outcome.text or "")
    )
    wanted = body.get("logprobs") and outcome.logprobs
    content = [_token(token, outcome.at, body.get("top_logprobs", 0)) for token in tokens] if wanted else None
    read = len(prompt(body)) // 4
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": outcome.text, "refusal": outcome.refusal},
        "finish_reason": outcome.finish,
        "logprobs": {"content": content} if wanted else None,
    }
    if outcome.calls:
        choice["finish_reason"] = "tool_calls"
        choice["message"]["tool_calls"] = [
            {
                "id": f"call-{n}",
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(given)},
            }
            for n, (name, given) in enumerate(outcome.calls)
        ]
    return {
        "id": "stand-in",
        "object": "chat.completion",
        "created": 0,
        "model": outcome.served or body["model"],
        "choices": [choice],
        "usage": {
            "prompt_tokens": read,
            "completion_tokens": len(tokens),
            "total_tokens": read + len(tokens),
        },
    }


def _choose(body, probabilities):
    if body.get("logprobs") or body.get("temperature") == 0:
        return max(probabilities, key=probabilities.get)
    return random.Random(body.get("seed")).choices(list(probabilities), list(probabilities.values()))[0]


def _token(token, at, most):
    word = token.lstrip()
    space = token.removesuffix(word)
    chances = {space + other: chance for other, chance in at.get(word, {word: 1.0}).items()}

    def entry(text):
        return {
            "token": text,
            "logprob": math.log(chances[text]) if chances.get(text) else -9999.0,
            "bytes": None,
        }

    ranked = sorted(chances, key=chances.get, reverse=True)
    return entry(token) | {"top_logprobs": [entry(text) for text in ranked[:most]]}


class StandIn:
    """Serves `handler` from a thread, at any path. `routes` are aiohttp routes that come before it."""

    def __init__(self, handler=lambda body: "Yes", *, latency=0.0, port=0, record=True, routes=(), tls=None):
        self.handler = handler
        self.latency = latency
        self.requests = []
        self.headers = []
        self.paths = []
        self.most_in_flight = 0
        self._in_flight = 0
        self._port = port
        self._record = record
        self._routes = routes
        self._tls = tls

    def __enter__(self):
        listener = socket.create_server(("127.0.0.1", self._port), backlog=1024)
        self.port = listener.getsockname()[1]
        self.origin = f"{'https' if self._tls else 'http'}://127.0.0.1:{self.port}"
        self.url = f"{self.origin}/v1"
        application = web.Application(client_max_size=2**28)
        application.add_routes([*self._routes, web.post("/{path:.*}", self._respond)])
        self._runner = web.AppRunner(
            application, access_log=None, handler_cancellation=True, shutdown_timeout=0.05
        )
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._wait_for(self._runner.setup())
        self._wait_for(web.SockSite(self._runner, listener, backlog=1024, ssl_context=self._tls).start())
        return self

    def __exit__(self, *_):
        self._wait_for(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _wait_for(self, coroutine):
        asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    async def _respond(self, request):
        body = await request.json()
        if self._record:
            self.requests.append(body)
            self.headers.append(request.headers)
            self.paths.append(request.path_qs)
        self._in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self._in_flight)
        try:
            outcome = self.handler(body)
            if outcome is HANG:
                await asyncio.Event().wait()
            if self.latency:
                await asyncio.sleep(self.latency)
        finally:
            self._in_flight -= 1
        if outcome is DROP:
            request.transport.abort()
            return web.Response()
        if not isinstance(outcome, Raw):
            outcome = Raw(completion(body, outcome))
        text = outcome.body if isinstance(outcome.body, str) else json.dumps(outcome.body)
        return web.json_response(text=text, status=outcome.status, headers=outcome.headers)


def main():
    parser = argparse.ArgumentParser(description="Serve a stand-in provider on loopback.")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--latency", type=float, default=0.0, help="seconds before each response")
    parser.add_argument("--faults", type=float, default=0.0, help="the share of calls that meet a fault")
    parser.add_argument("--reply", type=json.loads, default={"Yes": 0.7, "No": 0.3}, help="a reply, as JSON")
    options = parser.parse_args()
    handler = flaky(lambda body: options.reply, options.faults)
    with StandIn(handler, latency=options.latency, port=options.port, record=False) as server:
        print(server.url, flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    main()
