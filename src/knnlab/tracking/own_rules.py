"""Find the experiments that a user has added to the workflow, so that `all` builds them."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

# A tracked rule in any other file than these is the user's.
_BUILT_IN = {
    *("curse", "datasets", "exercise", "kit", "lecture", "multiscale"),
    *("public", "report", "sections", "slides", "worksheets"),
}


def own_outputs(rules: Iterable[Any], wildcards: Mapping[str, Sequence[str]]) -> list[str]:
    """The outputs of the user's tracked rules, receipts included.

    A wildcard takes the values that `wildcards` gives it, and those that the user's rules ask for.
    """
    own = [rule for rule in rules if Path(str(rule.snakefile)).stem not in _BUILT_IN]
    asked = [path for rule in own for path in rule.input if isinstance(path, str)]
    outputs: set[str] = set()
    for rule in own:
        if rule.output.get("receipt"):
            names = list(rule.wildcard_names)
            choices = product(*(wildcards.get(name, []) for name in names))
            jobs = [dict(zip(names, values, strict=True)) for values in choices]
            jobs += [rule.get_wildcards(p) for p in asked if "{" not in p and rule.is_producer(p)]
            outputs.update(str(path) for job in jobs for path in rule.expand_output(job)[0])
    return sorted(outputs)
