"""Checking outside data with pydantic. Import this lazily: it costs a fifth of a second."""

from collections.abc import Iterator
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError

from spin_env.core.errors import SpinError, unknown


class Schema(BaseModel):
    """A model that converts nothing and refuses unknown fields."""

    model_config = ConfigDict(extra="forbid", strict=True)


Model = TypeVar("Model", bound=BaseModel)


def parse(model: type[Model], data: Any, what: str) -> Model:
    """Validate `data`, or raise a `SpinError` that names the first bad field of `what`."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
    path = fault["loc"]
    if fault["type"] == "extra_forbidden":
        path, cause = path[:-1], unknown("field", path[-1], _fields_at(model, path[:-1]))
    elif fault["type"] == "missing":
        cause = "is missing"
    elif fault["type"] == "model_type":
        cause = f"should be a table of fields, not {fault['input']!r:.60}"
    else:
        cause = f"{fault['msg'].removeprefix('Value error, ')} (got {fault['input']!r:.60})"
    where = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path).lstrip(".")
    raise SpinError(f"{what}: {where}: {cause}" if where else f"{what}: {cause}")


def _fields_at(model: type[BaseModel], path: tuple[int | str, ...]) -> list[str]:
    for part in path:
        if isinstance(part, str) and part in model.model_fields:
            model = next(_models_in(model.model_fields[part].annotation), model)
    return list(model.model_fields)


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
