"""Packs results into the few megabytes that the report carries. unpack.js reads them."""

import base64
import json
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuseloc.ensemble.result import Annotation
from fuseloc.report.annotate.subgraph import Subgraphs

_DECIMALS = {"probability": 4, "probabilities": 4, "shifts": 2, "blind_probability": 4, "weight": 3, "identity": 3}
_PROTEIN_TEXTS = "id gene description location locations known note basis blind_location membrane"


def _compressed(content: bytes | bytearray) -> str:
    return base64.b64encode(zlib.compress(content, 1)).decode()


def packed_json(value: Any) -> str:
    """Any plain value, as compressed text."""
    return _compressed(json.dumps(value, separators=(",", ":")).encode())


class _Columns:
    """Columns as whole numbers, one after another. Each method adds one, and says how to read it back."""

    def __init__(self, ids: pd.Series) -> None:
        self.content, self._ids = bytearray(), pd.Index(ids)

    def _integers(self, values: NDArray) -> dict[str, Any]:
        bits = next(bits for bits in (8, 16, 32) if np.abs(values).max(initial=0) < 2 ** (bits - 1))
        self.content += bytes(-len(self.content) % 4)  # JavaScript's typed arrays must be aligned
        start = len(self.content)
        self.content += values.astype(f"<i{bits // 8}").tobytes()
        return {"bits": bits, "start": start, "length": len(values)}

    def numbers(self, column: pd.Series, decimals: int = 0) -> dict[str, Any]:
        scaled = np.floor(column.to_numpy(dtype=float) * 10**decimals + 0.5).clip(-1e9, 1e9)
        missing = int(np.nanmin(scaled, initial=0)) - 1
        return self._integers(np.nan_to_num(scaled, nan=missing)) | {"scale": 10**decimals, "missing": missing}

    def texts(self, column: pd.Series) -> dict[str, Any]:
        codes, labels = pd.factorize(column)
        return self._integers(codes + 1) | {"labels": ["", *labels.tolist()]}

    def table(self, rows: pd.DataFrame, texts: str, numbers: str = "", **lists: Sequence[str]) -> dict[str, Any]:
        """The rows of protein `p` run from `starts[p]` to `starts[p + 1]`. Each of `lists` is of several columns."""
        owners = rows["protein"].to_numpy() if "id" not in rows else self._ids.get_indexer(rows["id"])
        order = np.argsort(owners, kind="stable")
        rows, starts = rows.iloc[order], np.searchsorted(owners[order], np.arange(len(self._ids) + 1))
        columns: dict[str, Any] = {name: self.texts(rows[name]) for name in texts.split()}
        columns |= {name: self.numbers(rows[name], _DECIMALS.get(name, 0)) for name in numbers.split()}
        columns |= {name: [self.numbers(rows[one], _DECIMALS[name]) for one in own] for name, own in lists.items()}
        return {"starts": self._integers(starts), "columns": columns}


def pack(piece: Annotation, subgraphs: Subgraphs) -> dict[str, str]:
    """The tables of some proteins, compressed, so that a run need not keep the tables themselves."""
    columns, terms = _Columns(piece.locations["id"]), piece.go_terms[["id", "go_id", "probability"]]
    called = piece.go_terms["called"].to_numpy(dtype=bool)
    others = terms[~called].assign(percent=100 * terms["probability"][~called])
    tables = {
        "locations": columns.table(
            piece.locations, _PROTEIN_TEXTS, "blind_probability", probabilities=piece.run["locations"]
        ),
        "proteins": columns.table(piece.proteins, "aliases", "length"),
        "calledTerms": columns.table(terms[called], "go_id", "probability"),
        "otherTerms": columns.table(others, "go_id", "percent"),
        "blindCalls": columns.table(piece.blind_calls, "target"),
        "placed": columns.table(subgraphs.placed, "node", "x"),
        "reasons": columns.table(piece.reasons, "target", shifts=piece.reasons.columns[2:].tolist()),
        "support": columns.table(piece.support, "source other gene species locations", "weight identity"),
        "signals": columns.table(piece.signals, "signal", "start end probability"),
    }
    return {"tables": packed_json(tables), "content": _compressed(columns.content)}
