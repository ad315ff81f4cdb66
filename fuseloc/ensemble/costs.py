"""What a set of predictors costs to run."""

import logging
import math
from collections.abc import Iterable, Mapping
from pathlib import Path

from fuseloc.data.errors import FuselocError, InputError, some
from fuseloc.data.files import FilePath
from fuseloc.data.tables import read_rows
from fuseloc.ensemble.pool import Pool

log = logging.getLogger(__name__)

MEASURED = "measured"
CostChoice = Mapping[str, float] | FilePath
_SHARING_A_RUN = ("embedding", "sequence")  # both read one run of the language model


def total_cost(predictors: Iterable[str], costs: Mapping[str, float]) -> float:
    """
    >>> total_cost(["embedding", "sequence", "cello"], {"embedding": 60, "sequence": 58, "cello": 5})
    65
    """
    own = {name: costs.get(name, 0) for name in predictors}
    shared = max([own.pop(name, 0) for name in _SHARING_A_RUN])
    return shared + sum(own.values())


def _amount(value: str | float) -> float | None:
    try:
        amount = float(str(value).replace(",", "."))
    except ValueError:
        return None
    return amount if 0 <= amount < math.inf else None


def _read_costs(path: FilePath) -> dict[str, float]:
    costs: dict[str, float] = {}
    for number, cells in read_rows(path):
        filled = [cell for cell in cells if cell]
        amount = _amount(filled[1]) if len(filled) == 2 else None
        if amount is not None:
            costs[filled[0]] = amount
        elif not filled[0].startswith("#") and (costs or (len(filled) == 2 and any(map(str.isdigit, filled[1])))):
            raise InputError(path, "expected a predictor's name and its cost, a number from 0 up", number)
    if not costs:
        raise InputError(path, "has no row with a predictor's name and its cost")
    return costs


def _stated(choice: CostChoice) -> Mapping[str, float | str]:
    if isinstance(choice, Mapping):
        return choice
    if choice == MEASURED:
        return {}
    if "=" in str(choice) and not Path(choice).is_file():
        pairs = (pair.partition("=") for pair in str(choice).split(",") if pair.strip())
        return {name.strip(): value for name, _, value in pairs}
    return _read_costs(choice)


def load_costs(choice: CostChoice, pool: Pool) -> dict[str, float]:
    """What `--cost` names: `measured`, `a=10,b=2` or a file. A predictor that is not listed keeps its measured time."""
    costs = {name: seconds for name, seconds in pool.seconds.items() if name in pool.predictors}
    for name, value in _stated(choice).items():
        if (amount := _amount(value)) is None:
            raise FuselocError(f"--cost needs a number from 0 up for {name!r}, as in --cost cello=600,yloc=90")
        costs[pool.predictors[pool.position(name, "--cost")]] = amount
    if not costs:
        raise FuselocError("no running times came with the table; give them, as in --cost cello=600,yloc=90")
    if free := [name for name in pool.predictors if name not in costs]:
        log.warning("No cost is known for %s: taken as free", some(free, 20))
    return costs
