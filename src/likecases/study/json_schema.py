"""The study file's JSON Schema, with the short forms that its validators accept."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from likecases.models.registry import providers, spec_class
from likecases.study.schema import Study

_WORD = {"type": ["string", "number", "boolean"]}
_WORDS = {"type": "array", "items": _WORD}


class _AsTyped(GenerateJsonSchema):
    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        """YAML makes a value of `40` or `true`, where the study takes a word."""
        return super().str_schema(schema) | _WORD

    def function_before_schema(self, schema: core_schema.BeforeValidatorFunctionSchema) -> JsonSchemaValue:
        found = super().function_before_schema(schema)
        is_several = schema["schema"]["type"] == "tuple" and "items" in found
        return {"anyOf": [found, found["items"]]} if is_several else found

    def callable_schema(self, schema: core_schema.CallableSchema) -> JsonSchemaValue:
        return {"not": {}}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def study_schema() -> dict[str, Any]:
    schema = Study.model_json_schema(schema_generator=_AsTyped)
    parts, keys = schema["$defs"], schema["properties"]
    specs = []
    for provider in providers():
        spec = spec_class(provider).model_json_schema(schema_generator=_AsTyped)
        parts |= spec.pop("$defs", {})
        spec["properties"]["provider"] = {"const": provider}
        specs.append(spec | {"title": provider})
    parts["ModelSpec"] = {"anyOf": [{"type": "string", "pattern": ":"}, *specs]}
    _allow(parts, "CaseSource", _WORD, _WORDS)
    _allow(parts, "Level", _WORD, {"type": "null"})
    _allow(parts, "ConditionLevel", _WORD, {"type": "null"})
    _allow(parts["Factor"]["properties"], "levels", _WORDS)
    del parts["Factor"]["required"]
    _allow(parts, "Factor", _WORDS, {"const": "ready"})
    for name in keys["conditions"]["patternProperties"]:
        _allow(keys["conditions"]["patternProperties"], name, _WORDS)
    return {"$schema": GenerateJsonSchema.schema_dialect, **schema}


def _allow(schemas: dict[str, Any], name: str, *forms: dict[str, Any]) -> None:
    schemas[name] = {"anyOf": [schemas[name], *forms]}
