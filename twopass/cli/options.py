"""A flag for every setting, made from `Settings` so that the two cannot drift apart."""

from collections.abc import Callable, Collection
from functools import reduce
from typing import Any, Literal, TypeVar, get_args, get_origin

import click
from pydantic.fields import FieldInfo

from twopass.errors import InputError
from twopass.models.settings import Settings

Command = TypeVar("Command", bound=Callable[..., Any])


def all_of(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Combine options into one decorator, which lists them in this order."""
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(options), command)


def setting_options(leave_out: Collection[str] = ()) -> Callable[[Command], Command]:
    return all_of(*(_option(name, field) for name, field in Settings.model_fields.items() if name not in leave_out))


def settings_from(flags: dict[str, Any]) -> Settings:
    """Build the settings from the flags. One that was not given leaves its `TWOPASS_` variable in force."""
    given = {name: value for name, value in flags.items() if value not in (None, ())}
    if names := given.pop("theme_names", None):
        if "themes" in given:
            raise InputError("give --themes or --theme, not both")
        given["themes"] = names
    return Settings.of(**given)


def _option(name: str, field: FieldInfo) -> Callable[[Command], Command]:
    flag = name.replace("_", "-")
    shown = "" if field.default in (None, "", ()) and field.annotation is not bool else f" [{field.default}]"
    common: dict[str, Any] = {
        "default": None,
        "help": f"{field.description}{shown.lower() if field.annotation is bool else shown}",
    }
    if name == "near":
        return click.option("--near", multiple=True, metavar="FIELD=N", help=field.description)
    if name == "themes":
        names = click.option("--theme", "theme_names", multiple=True, metavar="NAME", help="Or into themes of yours.")
        return all_of(click.option("--themes", type=int, metavar="N", **common), names)
    if get_origin(field.annotation) is tuple:
        return click.option(f"--{flag.removesuffix('s')}", name, multiple=True, metavar="NAME", help=field.description)
    if field.annotation is bool:
        return click.option(f"--{flag}/--no-{flag}", name, **common)
    kinds = {field.annotation, *get_args(field.annotation)}
    if name != "band" and (
        choices := [word for kind in kinds if get_origin(kind) is Literal for word in get_args(kind)]
    ):
        return click.option(f"--{flag}", name, type=click.Choice(choices), **common)
    return click.option(f"--{flag}", name, metavar="N" if kinds & {int, float} else "TEXT", **common)
