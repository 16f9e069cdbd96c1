"""Write the reference and the JSON Schemas from the program. A test checks that they are current."""

import json
from dataclasses import fields, is_dataclass
from pathlib import Path

import typer
from pydantic import TypeAdapter

from likecases.cli import application
from likecases.results import facts, findings
from likecases.results.files import FORMAT
from likecases.results.provenance import Provenance
from likecases.study.json_schema import study_schema
from likecases.study.steps import KINDS

SECTIONS = {
    "`cases`": "CaseSource",
    "`cases.examples`": "Examples",
    "A factor under `vary`": "Factor",
    "A level of a factor": "Level",
    "A level of a condition": "ConditionLevel",
    "A step": "QuestionStep",
    "A step's `example`": "Example",
    "A step's `edit`": "Edit",
    "A step's `conversation`": "Conversation",
    "A tool under a step's `tools`": "DeclaredTool",
    "`analysis`": "AnalysisSettings",
    "A family under `analysis.families`": "Family",
}


def findings_schema():
    schema = TypeAdapter(findings.Findings).json_schema(mode="serialization")
    parts = schema["$defs"]
    for kind in filter(is_dataclass, (vars(findings) | vars(facts)).values()):
        keys = (schema if kind is findings.Findings else parts.get(kind.__name__, {})).get("properties", {})
        for field in fields(kind):
            if field.metadata.get("chart_only"):
                keys.pop(field.name, None)
    for name, kind in {"provenance": Provenance}.items():
        schema["properties"][name] = TypeAdapter(kind).json_schema(mode="serialization")
        parts |= schema["properties"][name].pop("$defs", {})
    schema["properties"] |= {
        "format": {"const": FORMAT},
        "title": {"type": "string"},
        "verdict": {"enum": [*findings.VERDICTS, None]},
        "notes": {"type": "array", "items": {"type": "string"}},
        "clusters": {"type": "object", "additionalProperties": {"type": "string"}},
    }
    about = "findings.json. Other commands add keys of their own, and later releases may add more."
    header = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return header | schema | {"description": about, "required": ["format"]}


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(
        "| " + " | ".join(" ".join(cell.replace("|", "\\|").split()) for cell in line) + " |"
        for line in lines
    )


def command_page(name, command):
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    usage = " ".join([f"likecases {name}", *(each.name.upper() for each in arguments)])
    rows = [[f"`{each.name.upper()}`", each.help or ""] for each in arguments]
    for each in command.params:
        if each not in arguments:
            value = "" if each.is_flag else f" {each.metavar or each.name.upper()}"
            rows.append(
                [f"`{each.opts[0]}{value}`", ("Required. " if each.required else "") + (each.help or "")]
            )
    return [f"### `{usage}`", command.help.strip(), *([table(["Option", "Meaning"], rows)] if rows else [])]


def keys_table(schema):
    schema = schema.get("anyOf", [schema])[0]
    rows = []
    for name, key in schema["properties"].items():
        described = key.get("anyOf", [key])[0] if "description" not in key else key
        default = "required" if name in schema.get("required", ()) else ""
        if key.get("default") not in (None, "", [], {}) and not isinstance(key["default"], dict):
            default = f"`{json.dumps(key['default']).strip(chr(34))}`"
        choices = ", ".join(f"`{choice}`" for choice in described.get("enum", ()))
        rows.append([f"`{name}`", default, f"{described.get('description', '')} {choices}"])
    return table(["Key", "Default", "Meaning"], rows)


def kinds_table(parts):
    rows = []
    for kind in (kind for kind in KINDS if kind.mark):
        own = parts[kind.__name__]
        rows.append([f"`{kind.mark}`", f"{own['properties'][kind.mark]['description']} {own['description']}"])
        further = (
            own["properties"].keys() - parts["QuestionStep"]["properties"].keys() - {k.mark for k in KINDS}
        )
        rows += [[f"`{key}`", own["properties"][key]["description"]] for key in sorted(further)]
    return table(["Key", "Meaning"], dict.fromkeys(map(tuple, rows)))


def reference(schema):
    parts = [
        "# Reference",
        "`python docs/generate.py` writes this page from the program, along with the JSON Schemas of the\n"
        "[study file](schemas/study.json) and of [findings.json](schemas/findings.json).",
        "## Commands",
        "Exit status: 0 done; 1 the work could not finish, and can be resumed; 2 bad input; "
        "3 a drift alert, or a\n"
        "verdict that `--fail-on` names. In Python, each is a function of the same name in `likecases`.",
    ]
    for name, command in typer.main.get_command(application()).commands.items():
        parts += command_page(name, command)
    parts += [
        "## Study file",
        "The keys of `read` are under [readers](readers.md), and those of a model "
        "under [providers](providers.md)\n"
        "and [local models](local-models.md).",
        keys_table(schema),
    ]
    for title, name in SECTIONS.items():
        parts += [f"### {title}", keys_table(schema["$defs"][name])]
        if name == "QuestionStep":
            parts += ["These keys belong to the special kinds of step.", kinds_table(schema["$defs"])]
    return "\n\n".join(parts) + "\n"


def pages():
    schema = study_schema()
    return {
        "reference.md": reference(schema),
        "schemas/study.json": json.dumps(schema, indent=1) + "\n",
        "schemas/findings.json": json.dumps(findings_schema(), indent=1) + "\n",
    }


if __name__ == "__main__":
    for name, text in pages().items():
        (Path(__file__).parent / name).write_text(text, encoding="utf-8")
