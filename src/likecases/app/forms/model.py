"""Connecting a model."""

from wtforms import BooleanField, Form, PasswordField, RadioField

from likecases.app.forms.fields import Count, Line, Number, needed, options, refuse
from likecases.app.setup.choices import Connection
from likecases.app.setup.study_keys import KEY_VARIABLE, model_keys
from likecases.errors import InputError
from likecases.extras import require
from likecases.models.hosted import HostedSpec, plain_address, typed_keys
from likecases.models.registry import spec_class
from likecases.study.schema import model_spec

OWN_SERVER = "server"
_PROVIDERS = {
    OWN_SERVER: "Our own server, or any other with OpenAI's API",
    "azure": "Azure OpenAI",
    "openai": "OpenAI",
    "anthropic": "Anthropic",
    "gemini": "Google Gemini",
    "ollama": "Ollama",
    "llamacpp": "llama.cpp",
    "local": "A model from the Hugging Face Hub, run on this computer",
    "manual": "A product with only a screen. I will paste each reply by hand.",
}
_WITH_ADDRESS = (OWN_SERVER, "azure", "ollama", "llamacpp")
_UNHOSTED = ("local", "manual")
_EXTRAS = {"local": ("torch", "transformers"), "anthropic": ("anthropic",)}


class ModelForm(Form):
    provider = RadioField("Where the model is", needed("Choose one."), choices=options(_PROVIDERS))
    name = Line(
        "The model's name",
        needed("Type the name by which the server knows the model, or the product's name and version."),
        description="Such as gpt-5.4 or google/flan-t5-large. For Azure, the deployment's name.",
    )
    address = Line(
        "The server's address",
        description="Such as http://127.0.0.1:8000/v1. Ollama and llama.cpp have a usual one.",
    )
    key = PasswordField(
        "Key",
        description="It is kept in memory for that server, and is not shown again. After a restart it is "
        "asked for anew.",
    )
    probabilities = BooleanField(
        "Read probabilities, which takes far fewer requests",
        default=True,
        description="For a Yes or No or a choice. The test finds out whether the model gives them.",
    )
    input_price = Number("Price of a million tokens sent", description="From the provider's price list.")
    output_price = Number("Price of a million tokens received")
    budget = Number("Budget", description="The audit halts once it has cost this much.")
    temperature = Number(
        "Temperature", description="Use the one that the model has in practice, or leave it blank."
    )
    max_tokens = Count(
        "Longest reply, in tokens", description="A reply that is cut off counts as unanswered."
    )
    grader = Line(
        "Another model at that server, to grade free text",
        description="It is counted at the prices above. Left blank, a small model on this computer decides "
        "what each reply says.",
    )

    def connection(self, earlier: Connection | None) -> Connection | None:
        """None if the form is not valid. A key is held from now on, for that address alone."""
        self.validate()
        kind, typed = self.provider.data, (self.key.data or "").strip()
        is_hosted, address = kind not in _UNHOSTED, self._address()
        # One that was typed into a form with a slip elsewhere is held, though that form was not saved.
        had_key = (address, KEY_VARIABLE) in typed_keys or (
            earlier and earlier.has_key and earlier.address == address
        )
        connection = Connection(
            provider="openai" if kind == OWN_SERVER else kind or "",
            name=self.name.data or "?",
            address=address,
            has_key=is_hosted and bool(typed or had_key),
            **self._asking(),
        )
        if typed and is_hosted:
            self._hold(connection, typed)
        if kind in _EXTRAS:
            try:
                require(kind, *_EXTRAS[kind])
            except InputError as error:
                refuse(self.provider, str(error))
        return None if any(each.errors for each in self) else connection

    def _address(self) -> str:
        if self.provider.data not in _WITH_ADDRESS:
            return ""
        if not self.address.data and self.provider.data in (OWN_SERVER, "azure"):
            refuse(self.address, "Type the server's address. Whoever runs it can tell you.")
        try:
            return plain_address(self.address.data) if self.address.data else ""
        except ValueError:
            refuse(self.address, "Type a whole address, such as http://127.0.0.1:8000/v1, with no key in it.")
            return ""

    def _asking(self) -> dict[str, object]:
        kind = self.provider.data
        if kind == "manual" or self.provider.errors:
            return {"probabilities": False}
        can_weigh = kind == OWN_SERVER or spec_class(kind).may_give_probabilities
        fields = ["temperature", "max_tokens"]
        if kind != "local":
            fields += ["grader", "input_price", "output_price", "budget"]
            self._check_prices()
        return {"probabilities": self.probabilities.data and can_weigh} | {
            name: self[name].data for name in fields
        }

    def _check_prices(self) -> None:
        prices = (self.input_price, self.output_price)
        if any(each.data is not None for each in (*prices, self.budget)):
            for each in (each for each in prices if each.data is None and not each.errors):
                refuse(each, "Give both prices, since the cost and the budget are counted in them.")
        if self.budget.data == 0:
            refuse(self.budget, "Give a budget above 0, or leave it blank.")

    def _hold(self, connection: Connection, key: str) -> None:
        if self.provider.errors or self.address.errors:
            refuse(self.key, "Type the key again. It is held only once its server is known.")
        elif fault := key_fault(key):
            refuse(self.key, fault)
        elif isinstance(spec := model_spec(model_keys(connection)), HostedSpec):
            if not spec.variable:
                refuse(self.address, "Type the address of the server that this key is for.")
            else:
                typed_keys[spec.address, spec.variable] = key


def as_connected(connection: Connection) -> dict[str, object]:
    """What the form shows of a model that was saved."""
    is_own = connection.provider == "openai" and connection.address
    return connection.model_dump() | ({"provider": OWN_SERVER} if is_own else {})


def key_fault(key: str) -> str | None:
    return (
        None
        if key.isascii() and key.isprintable()
        else "That holds a character that no key has. Copy it again."
    )
