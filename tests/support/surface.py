"""What callers can rely on, as JSON data, so that one release's can be compared with another's."""

import dataclasses
import inspect
from functools import cached_property

import click
from pydantic import BaseModel


def losses(old, new, path=""):
    """Each value of `old` that `new` lacks or has changed. An object may gain keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        gone = [f"{path}/{key} is gone" for key in old if key not in new]
        return gone + [loss for key in old if key in new for loss in losses(old[key], new[key], f"{path}/{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [loss for n, pair in enumerate(zip(old, new, strict=True)) for loss in losses(*pair, f"{path}/{n}")]
    return [] if old == new else [f"{path} was {old!r} and is {new!r}"]


def new_demands(old, new, path=""):
    """Each required parameter, field or flag that `new` has added to something in `old`."""
    found = []
    for key, value in new.items():
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            found += new_demands(old[key], value, f"{path}/{key}")
        elif isinstance(value, dict) and value.get("required") is True:
            found.append(f"{path}/{key} is new and required")
    return found


def describe(thing):
    if inspect.isclass(thing):
        return _class(thing)
    return {"parameters": _parameters(thing), "async": inspect.iscoroutinefunction(thing)} if callable(thing) else {}


def describe_commands(command, name="twopass", parent=None):
    """Each command by its full name, with its arguments by position and its flags by every spelling."""
    context = click.Context(command, parent, **command.context_settings)
    parameters = command.get_params(context)
    arguments = [each for each in parameters if isinstance(each, click.Argument)]
    flags = [each for each in parameters if isinstance(each, click.Option)]
    described = {f"argument {position}": _click_parameter(each) for position, each in enumerate(arguments)}
    described |= {flag: _click_parameter(each) for each in flags for flag in (*each.opts, *each.secondary_opts)}
    found = {name: described}
    for child in command.list_commands(context) if isinstance(command, click.Group) else ():
        found |= describe_commands(command.get_command(context, child), f"{name} {child}", context)
    return found


def _click_parameter(parameter):
    info = parameter.to_info_dict()
    described = {key: info[key] for key in ("nargs", "multiple", "is_flag") if key in info}
    if choices := info["type"].get("choices"):
        described["choices"] = dict.fromkeys(choices, True)
    return described | ({"required": True} if info["required"] else {"default": _data(info["default"])})


def _class(kind):
    own = [base for base in kind.__mro__ if base.__module__.partition(".")[0] == "twopass"]
    names = {name for base in own for name in (*vars(base), *inspect.get_annotations(base))}
    public = sorted(name for name in names if not name.startswith(("_", "model_")))
    described = {"members": {name: _member(kind, name) for name in public}}
    if issubclass(kind, BaseModel):
        described["fields"] = {name: _field(field) for name, field in kind.model_fields.items()}
    elif not getattr(kind, "_is_protocol", False) and any("__init__" in vars(base) for base in own):
        described["parameters"] = _parameters(kind)
    if issubclass(kind, Exception):
        described["caught_as"] = {base.__name__: True for base in kind.__mro__ if issubclass(base, Exception)}
    return described


def _member(kind, name):
    member = inspect.getattr_static(kind, name, None)
    is_method = inspect.isroutine(member) and not isinstance(member, cached_property)
    return describe(getattr(kind, name)) if is_method else {}


def _field(field):
    return (
        {"required": True} if field.is_required() else {"default": _data(field.get_default(call_default_factory=True))}
    )


def _parameters(function):
    described = {}
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            described["*" if parameter.kind == parameter.VAR_POSITIONAL else "**"] = {}
            continue
        entry = {"required": True} if parameter.default is parameter.empty else {"default": _data(parameter.default)}
        if parameter.kind != parameter.KEYWORD_ONLY:
            entry["position"] = position
        if parameter.kind != parameter.POSITIONAL_ONLY:
            entry["keyword"] = True
        described[parameter.name] = entry
    return described


def _data(value):
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if dataclasses.is_dataclass(value):
        return _data(dataclasses.asdict(value))
    if isinstance(value, dict):
        return {key: _data(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_data(each) for each in value]
    return value if value is None or isinstance(value, str | int | float) else repr(value)
