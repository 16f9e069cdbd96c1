"""Where a hosted model is, and which key may be sent there."""

import os
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar
from urllib.parse import urlsplit

from pydantic import AfterValidator, field_validator

from likecases.errors import InputError
from likecases.models.faults import Server
from likecases.models.paced import PacedSpec
from likecases.models.protocol import Request

NO_KEY = "none"
"""The SDKs insist on a key, and would otherwise take one from the environment."""

_OURS = ("model", "messages", "n", "stream", "seed", "logprobs")
_NUMBERS = ("max_tokens", "temperature", "top_p", "top_k", "frequency_penalty", "presence_penalty")


def _plain_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("give a whole address, such as http://127.0.0.1:8000/v1")
    if any(letter in "@?#\\ " or not letter.isprintable() for letter in url):
        raise ValueError("an address holds no password, query or space; name a key's variable in api_key_env")
    return url.rstrip("/")


Address = Annotated[str, AfterValidator(_plain_address)]


class HostedSpec(PacedSpec):
    """A model behind an HTTP address. A `base_url` is sent no key but the one that `api_key_env` names."""

    base_url: Address | None = None
    api_key_env: str | None = None

    default_url: ClassVar[str] = ""
    url_variable: ClassVar[str] = ""
    """The SDK's own variable for an address, with which a hospital may point every program at its gateway."""
    key_variable: ClassVar[str] = ""
    own_domains: ClassVar[tuple[str, ...]] = ()

    @field_validator("api_key_env")
    @classmethod
    def _is_not_the_key_itself(cls, name: str | None) -> str | None:
        if name is not None and not (name.isidentifier() and name.isupper()):
            raise ValueError(
                "give the name of an environment variable, in capitals, and never the key itself"
            )
        return name

    @property
    def address(self) -> str:
        if url := self.base_url or os.environ.get(self.url_variable) or self.default_url:
            try:
                return _plain_address(url)
            except ValueError as error:
                raise InputError(f"The environment variable {self.url_variable}: {error}.") from None
        raise InputError(
            f"{self.provider}:{self.model} has no address. Give `base_url`, or set {self.url_variable}."
        )

    @property
    def name(self) -> str:
        return f"{super().name} at {self.address}"

    @property
    def is_elsewhere(self) -> bool:
        """Whether the study itself points at a host that is not the provider's."""
        if self.base_url is None:
            return not self.own_domains
        parts = urlsplit(self.base_url)
        return not (parts.scheme == "https" and f".{parts.hostname}".endswith(self.own_domains))

    def identity(self) -> dict[str, Any]:
        # Two servers may give one name to different models.
        return super().identity() | {"base_url": self.address}

    def risk(self) -> str | None:
        if self.api_key_env and self.is_elsewhere:
            return f"It sends the value of your environment variable {self.api_key_env} to {self.address}."
        return None

    def server(self) -> Server:
        """The server, with the key that may be sent to it."""
        variable = self.api_key_env or ("" if self.base_url else self.key_variable)
        if not variable:
            return Server(
                self.name, "If it needs a key, name the key's environment variable in `api_key_env`."
            )
        key = os.environ.get(variable, "").strip()
        if not key:
            raise InputError(f"{self.name} needs a key. Set the environment variable {variable}.")
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"The key in {variable} holds a character that no key has. Copy it again.")
        return Server(self.name, f"Check the key in {variable}.", key)


def headers_in(variable: str) -> list[str]:
    """The names of the headers that an SDK would add from this environment variable."""
    return [line.partition(":")[0].strip().title() for line in os.environ.get(variable, "").splitlines()]


def withholding(headers: list[str], key: str, omit: object) -> dict[str, Any]:
    """Default headers that cancel these. The SDKs must have an authorisation, so that one is replaced."""
    return {name: f"Bearer {key}" if name == "Authorization" else omit for name in headers}


def with_settings(body: Mapping[str, Any], request: Request) -> dict[str, Any]:
    """A request's body with the user's settings over it. A setting of null takes its field out."""
    for name in _OURS:
        if request.settings.get(name) is not None:
            raise InputError(
                f"`{name}` cannot be a setting: each trial sends its own request, with its own seed. "
                "Remove it; the study's `seed`, `repeats` and `probabilities` do this work."
            )
    for name in filter(request.settings.__contains__, _NUMBERS):
        # llama.cpp would fall back on its default, and say nothing.
        if isinstance(value := request.settings[name], bool) or not isinstance(value, int | float | None):
            raise InputError(f"The setting `{name}` must be a number, without quotes, and not {value!r}.")
    return {name: value for name, value in {**body, **request.settings}.items() if value is not None}
