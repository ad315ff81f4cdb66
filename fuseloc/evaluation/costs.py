"""What a set of predictors costs to run."""

import logging
import math
import os
import re
from collections.abc import Iterable, Mapping

from fuseloc.data.readers.rows import read_rows
from fuseloc.data.storage.files import FilePath
from fuseloc.errors import FuselocError, InputError, some
from fuseloc.evaluation.labelled_calls import LabelledCalls
from fuseloc.evaluation.spellings import find_predictor

log = logging.getLogger(__name__)

MEASURED = "measured"
CostChoice = Mapping[str, float] | FilePath
SHARING_A_RUN = ("embedding", "sequence")  # both read one run of the language model


def total_cost(predictors: Iterable[str], costs: Mapping[str, float]) -> float:
    """
    >>> total_cost(["embedding", "sequence", "cello"], {"embedding": 60, "sequence": 58, "cello": 5})
    65
    """
    own = {name: costs.get(name, 0) for name in predictors}
    shared = max([own.pop(name, 0) for name in SHARING_A_RUN])
    return shared + sum(own.values())


def _amount(value: str | float) -> float | None:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", str(value)):
        return None  # 1,200 could be a thousand times 1.2
    try:
        amount = float(str(value).replace(",", "."))
    except ValueError:
        return None
    return amount if 0 <= amount < math.inf else None


def _read_costs(path: FilePath, labelled: LabelledCalls) -> dict[str, float]:
    """Rows that name no predictor of the table, such as a header or a total, are passed over."""
    costs = {}
    for number, cells in read_rows(path):
        if name := next(filter(None, (find_predictor(cell, labelled.predictors) for cell in cells if cell)), None):
            amounts = [amount for amount in map(_amount, cells) if amount is not None]
            if len(amounts) != 1:
                raise InputError(
                    path, f"{name} needs one cost: a number from 0 up, with no thousands separator", number
                )
            costs[name] = amounts[0]
    if not costs:
        raise InputError(path, f"has no row with the name and cost of any of {some(labelled.predictors)}")
    return costs


def _stated(choice: CostChoice, labelled: LabelledCalls) -> Mapping[str, float | str]:
    if isinstance(choice, Mapping):
        return choice
    if choice == MEASURED:
        return {}
    if "=" in str(choice) and not os.path.isfile(choice):  # noqa: PTH113  (Path refuses a long list as a name)
        pairs = (pair.partition("=") for pair in str(choice).split(",") if pair.strip())
        return {name.strip(): value for name, _, value in pairs}
    return _read_costs(choice, labelled)


def load_costs(choice: CostChoice, labelled: LabelledCalls) -> dict[str, float]:
    """What `--cost` names: `measured`, `a=10,b=2` or a file. A predictor that is not listed keeps its measured time."""
    costs = {name: seconds for name, seconds in labelled.seconds.items() if name in labelled.predictors}
    for name, value in _stated(choice, labelled).items():
        if (amount := _amount(value)) is None:
            raise FuselocError(f"--cost needs a number from 0 up for {name!r}, as in --cost cello=600,yloc=90")
        costs[labelled.named(name, "--cost")] = amount
    if not costs:
        raise FuselocError("no running times came with the table; give them, as in --cost cello=600,yloc=90")
    if free := [name for name in labelled.predictors if name not in costs]:
        log.warning("No cost is known for %s: taken as free", some(free, 20))
    return costs
