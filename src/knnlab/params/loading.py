"""Read params.yaml, and say in one line what is wrong with it."""

from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from knnlab.errors import InputError

PARAMS = Path("params.yaml")
M = TypeVar("M", bound=BaseModel)


def read_yaml(path: Path = PARAMS) -> Any:
    try:
        return parse_yaml(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; run this in a study's folder") from None


def parse_yaml(text: bytes | str, source: str = "params.yaml") -> Any:
    try:
        # YAML 1.2, as DVC reads it: `no` stays a word, and a repeated key is an error.
        return YAML(typ="safe", pure=True).load(text) or {}
    except MarkedYAMLError as error:
        if "<<<<<<< " in str(text):
            raise InputError(f"{source} holds a git conflict; run `knnlab merge`") from None
        problem = str(error.problem).split(" with value")[0]
        line = error.problem_mark.line + 1
        raise InputError(f"{source}, line {line}: {problem}; correct the YAML there") from None
    except YAMLError:
        raise InputError(f"{source} is not UTF-8 text; save it again as UTF-8") from None


def validated(model: type[M], written: Any) -> M:
    try:
        return model.model_validate(written)
    except ValidationError as error:
        raise InputError(first_problem(error)) from None


def first_problem(error: ValidationError, source: str = "params.yaml") -> str:
    """One line for the first of pydantic's complaints."""
    problem = error.errors()[0]
    # Parts in brackets name the branch of a union, not a key.
    keys = ".".join(str(key) for key in problem["loc"] if "[" not in str(key))
    if problem["type"] == "value_error":
        cause = str(problem["ctx"]["error"])
    elif problem["type"] == "missing":
        cause = "this setting is required; add it"
    elif problem["type"] in {"model_type", "dict_type"}:
        cause = f"expected `key: value` pairs, not {problem['input']!r}"
    else:
        cause = f"{problem['msg'].replace('Input ', '', 1)} (got {problem['input']!r})"
    return f"{source}: {keys}: {cause}" if keys else f"{source}: {cause}"
