"""Draws GO subgraphs. The drawing is SVG with `{blanks}`, which `explain` fills in here and the report in a browser."""

import textwrap
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fuseloc.ensemble.result import Annotation
from fuseloc.report.annotate.layout import is_waypoint, lay_out, layered
from fuseloc.report.rendering import blanks_of, svg_text
from fuseloc.report.style import SHADES

LEAST_DRAWN = 0.1
MOST_DRAWN = 24  # besides called terms, which are always drawn
_LINES, _LEAST_LETTERS, _LETTER_WIDTH = 3, 18, 7.4  # of a term's name in its box


class Node(NamedTuple):
    """A term or a waypoint, as it is in every protein's drawing."""

    depth: int
    parents: list[str]
    width: int
    label: str  # SVG; empty for a waypoint


@cache
def drawing() -> dict[str, Any]:
    """The parts of the SVG, and its sizes."""
    return blanks_of("drawings/subgraph.svg") | {"top": 62, "box_height": 58, "row_height": 92, "narrowest": 440}


@lru_cache(maxsize=4096)
def _label(go_id: str, name: str) -> tuple[int, str]:
    """The width and the text of a term's box. A long name widens the box, and is never cut."""
    wrapped = (textwrap.wrap(name, letters, break_long_words=False) for letters in count(_LEAST_LETTERS, 2))
    lines = next(lines for lines in wrapped if len(lines) <= _LINES)
    rows = (f'<text y="{31 - 6 * len(lines) + 13 * row}">{svg_text(line)}</text>' for row, line in enumerate(lines))
    half_width = round(_LETTER_WIDTH * max(_LEAST_LETTERS, *map(len, lines)) / 2) + 2
    return 2 * half_width, "".join(rows) + drawing()["go_id"].format(go_id=svg_text(go_id))


def _percent(probabilities: pd.Series) -> pd.Series:
    """Halves round up, as they do in JavaScript."""
    return np.floor(100 * probabilities + 0.5).astype(int)


def _with_ancestors(terms: list[str], graph: dict[str, dict[str, Any]]) -> dict[str, list[str]]:
    """Each one's parents. A run uses a small part of the graph, and the rest would only cost time."""
    parents: dict[str, list[str]] = {}
    while terms:
        if (term := terms.pop()) not in parents:
            parents[term] = graph[term]["parents"]
            terms += parents[term]
    return parents


@dataclass(frozen=True)
class Subgraphs:
    """The layouts of an annotation's proteins."""

    nodes: dict[str, Node]
    placed: pd.DataFrame  # protein (a row of `locations`), node, x

    @classmethod
    def of(cls, annotation: Annotation) -> "Subgraphs":
        """Lays out each protein's called terms and its likeliest others."""
        terms = annotation.go_terms
        terms = terms[terms["called"] | (terms["probability"] >= LEAST_DRAWN)]
        proteins = pd.Index(annotation.locations["id"]).get_indexer(terms["id"])
        rank = _percent(terms["probability"]).groupby(proteins).rank(method="max", ascending=False)
        chosen = (terms["called"] | (rank <= MOST_DRAWN)).to_numpy(dtype=bool)
        codes, go_ids = pd.factorize(terms["go_id"][chosen])

        graph, nodes = layered(_with_ancestors(go_ids.tolist(), annotation.graph)), {}
        for (name, parents), depth in zip(graph.named_parents.items(), graph.depths.tolist(), strict=True):
            width, label = (0, "") if is_waypoint(name) else _label(name, annotation.graph[name]["name"])
            nodes[name] = Node(depth, parents, width, label)
        widths = np.array([node.width for node in nodes.values()], dtype=np.int64)
        placed = lay_out(graph, widths, proteins[chosen], np.array(graph.columns_among(go_ids), dtype=np.int64)[codes])
        return cls(nodes, placed.assign(node=pd.Categorical.from_codes(placed["node"], graph.nodes)))


def subgraph_svg(protein: Annotation, title: str) -> str:
    """The subgraph of an annotation of one protein. `subgraphSvg` in figures.js gives the same text."""
    subgraphs, parts, terms = Subgraphs.of(protein), drawing(), protein.go_terms
    places = dict(zip(subgraphs.placed["node"], subgraphs.placed["x"].tolist(), strict=True))
    calls = dict(zip(terms["go_id"], zip(_percent(terms["probability"]), terms["called"], strict=True), strict=True))
    links, boxes, width, height = "", "", max(parts["narrowest"], 10 * len(title)), parts["top"]
    for name, x in places.items():
        node, (percent, called) = subgraphs.nodes[name], calls.get(name, (0, False))
        top, half = parts["top"] + parts["row_height"] * node.depth, node.width // 2
        start, through = top - parts["row_height"] + parts["box_height"], 0 if node.label else parts["box_height"]
        for parent in node.parents:
            bend = (start + top) // 2
            links += parts["link"].format(above=places[parent], start=start, bend=bend, x=x, top=top, through=through)
        if node.label:
            (fill, ink), outline = SHADES[percent], parts["called" if called else "not_called"]
            look = {"fill": fill, "ink": ink, "outline": outline, "probability": f"{percent / 100:.2f}"}
            boxes += parts["box"].format(x=x, top=top, half=half, **look, **node._asdict())
        width, height = max(width, x + half + 6), max(height, top + parts["box_height"] + 6)
    return parts["frame"].format(title=svg_text(title), width=width, height=height, links=links, boxes=boxes)
