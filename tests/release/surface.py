"""All that a program may have been written against, as lines that can be compared.

python -m tests.release.surface > tests/release/v1/surface.txt
"""

import inspect
from typing import get_type_hints

import typer.main
from pydantic import BaseModel

import dejatap
from dejatap.actions.builtin import BUILTIN
from dejatap.agent.api import Options
from dejatap.cli.app import app
from dejatap.mcp.tools import TOOLS
from dejatap.settings import Settings
from dejatap.testing import plugin
from dejatap.testing.phone import Phone
from dejatap.web.app import application

NEEDS = " needs "


def surface():
    lines = {
        *commands(typer.main.get_command(app), "dejatap"),
        *routes(),
        *(f"setting {name}" for name in Settings.model_fields),
        *(f"run option {name}" for name in get_type_hints(Options)),
        *(f"action {action.name}" for action in BUILTIN),
        *pytest_options(),
        *members("phone fixture", Phone, made=False),
    }
    for name, tool in TOOLS.items():
        lines |= {f"tool {name}", *fields(f"tool {name}", tool.model_json_schema(), given=True)}
    for name in dejatap.__all__:
        lines |= {f"python {name}", *members(f"python {name}", getattr(dejatap, name))}
    return lines


def commands(command, path):
    yield path
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for each in command.params:
        if each in arguments:
            names = [f"argument {arguments.index(each) + 1}"]
        else:
            names = [*each.opts, *each.secondary_opts]
        yield from (f"{path} {name}" for name in names)
        if each.required:
            yield f"{path}{NEEDS}{names[0]}"
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{path} {name}")


def routes():
    served = application(None, "token")
    while not hasattr(served, "openapi"):
        served = getattr(served, "app", None) or served._app
    api = served.openapi()
    shapes = api["components"]["schemas"]

    def body(part):
        schema = part.get("content", {}).get("application/json", {}).get("schema", {})
        schema = schema.get("items", schema)
        return shapes.get(schema.get("$ref", "").rpartition("/")[2], schema)

    for path, methods in api["paths"].items():
        for method, about in methods.items():
            yield (route := f"{method.upper()} {path}")
            for each in about.get("parameters", ()):
                yield f"{route} takes {each['name']}"
                if each["required"]:
                    yield f"{route}{NEEDS}{each['name']}"
            yield from fields(route, body(about.get("requestBody", {})), given=True)
            for status, reply in about["responses"].items():
                if status.startswith("2"):
                    yield from fields(route, body(reply), given=False)


def fields(owner, schema, given):
    for name in schema.get("properties", ()):
        yield f"{owner} {'takes' if given else 'gives'} {name}"
    if given:
        yield from (f"{owner}{NEEDS}{name}" for name in schema.get("required", ()))


def pytest_options():
    names = []

    class Parser:
        def getgroup(self, *_):
            return self

        def addoption(self, name, *_, **__):
            names.append(f"pytest {name}")

        addini = addoption

    plugin.pytest_addoption(Parser())
    return names


def members(owner, kind, made=True):
    if issubclass(kind, BaseModel):
        yield from (f"{owner}.{name}" for name in kind.model_fields)
    for name, member in vars(kind).items():
        if name == "__init__" and made and kind is not dejatap.Screen:
            yield from parameters(owner, member)
        elif not name.startswith(("_", "model_")):
            yield f"{owner}.{name}"
            if inspect.isfunction(function := getattr(member, "__func__", member)):
                yield from parameters(f"{owner}.{name}", function)


def parameters(owner, function):
    for place, each in enumerate(list(inspect.signature(function).parameters.values())[1:], 1):
        if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY):
            yield f"{owner} takes {each.name}"
            if each.kind is each.POSITIONAL_OR_KEYWORD:
                yield f"{owner} takes {each.name} in place {place}"
            if each.default is each.empty:
                yield f"{owner}{NEEDS}{each.name}"


if __name__ == "__main__":
    print(*sorted(surface()), sep="\n")
