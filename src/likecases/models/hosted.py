"""Where a hosted model is, and which key may be sent there."""

import os
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, ClassVar
from urllib.parse import urlsplit

from pydantic import AfterValidator, StringConstraints

from likecases.errors import InputError
from likecases.models.faults import Server
from likecases.models.paced import PacedSpec
from likecases.models.protocol import Request

NO_KEY = "none"
"""The SDKs insist on a key, and would otherwise take one from the environment."""

typed_keys: dict[tuple[str, str], str] = {}
"""Keys that were typed into the app, by address and variable. Each stands in for its variable at that address
alone, and no child process inherits it."""

_OURS = ("model", "messages", "n", "stream", "seed", "logprobs")
_NUMBERS = ("max_tokens", "temperature", "top_p", "top_k", "frequency_penalty", "presence_penalty")


def plain_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("give a whole address, such as http://127.0.0.1:8000/v1")
    if any(letter in "@?#\\ " or not letter.isprintable() for letter in url):
        raise ValueError("an address holds no password, query or space; name a key's variable in api_key_env")
    return url.rstrip("/")


def _variable_name(name: str) -> str:
    if not (name.isidentifier() and name.isupper()):
        raise ValueError("give the name of an environment variable, in capitals, and never the key itself")
    return name


Address = Annotated[str, AfterValidator(plain_address)]
Variable = Annotated[str, AfterValidator(_variable_name)]
HeaderName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_.-]+$")]


class HostedSpec(PacedSpec):
    """A model behind an HTTP address. A `base_url` is sent nothing from the environment unasked."""

    base_url: Address | None = None
    api_key_env: Variable | None = None
    headers_env: dict[HeaderName, Variable] = {}
    """Further headers, each with the environment variable that holds its value."""

    default_url: ClassVar[str] = ""
    url_variable: ClassVar[str] = ""
    """The SDK's own variable for an address, with which a hospital may point every program at its gateway."""
    key_variable: ClassVar[str] = ""
    own_domains: ClassVar[tuple[str, ...]] = ()

    @property
    def address(self) -> str:
        if url := self.base_url or os.environ.get(self.url_variable) or self.default_url:
            try:
                return plain_address(url)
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
        variables = list(filter(None, (self.api_key_env, *self.headers_env.values())))
        if variables and self.is_elsewhere:
            named = " and ".join(variables)
            return f"It sends the value of your environment variable {named} to {self.address}."
        return None

    @property
    def variable(self) -> str:
        """The environment variable whose key is sent, or nothing if no key is."""
        return self.api_key_env or ("" if self.base_url else self.key_variable)

    def key_in(self, variable: str) -> str:
        return (typed_keys.get((self.address, variable)) or os.environ.get(variable, "")).strip()

    def server(self) -> Server:
        """The server, with the key and the headers that may be sent to it."""
        variable = self.variable
        remedy = "If it needs a key, name the key's environment variable in `api_key_env`."
        if named := " and ".join(filter(None, (variable, *self.headers_env.values()))):
            remedy = f"Check the key in {named}."
        return Server(self.name, remedy, variable and self._secret(variable), self.own_headers())

    def own_headers(self) -> dict[str, str]:
        return {name.title(): self._secret(variable) for name, variable in self.headers_env.items()}

    def _secret(self, variable: str) -> str:
        key = self.key_in(variable)
        if not key:
            raise InputError(f"{self.name} needs a key. Set the environment variable {variable}.")
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"The key in {variable} holds a character that no key has. Copy it again.")
        return key


def headers_in(variable: str) -> dict[str, str]:
    """The headers in one of the SDKs' environment variables, which hold a `Name: value` on each line."""
    lines = (line.partition(":") for line in os.environ.get(variable, "").splitlines())
    return {name.strip().title(): value.strip() for name, colon, value in lines if colon}


def withholding(headers: Iterable[str], key: str, omit: object) -> dict[str, Any]:
    """Default headers that cancel these. The SDKs must have an authorisation, so that one is replaced."""
    return {name: f"Bearer {key}" if name == "Authorization" else omit for name in headers}


def stop_list(stop: Any) -> Any:
    """The setting `stop` as a list, since only OpenAI's API also takes one string."""
    return [stop] if isinstance(stop, str) else stop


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
