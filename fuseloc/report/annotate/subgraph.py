"""Draws GO subgraphs. The drawing is SVG with `{blanks}`, which `explain` fills in here and the report in a browser."""

import textwrap
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import escape

from fuseloc.ensemble.result import Annotation
from fuseloc.fgga.graph import TermGraph
from fuseloc.report.annotate.layout import BOX_WIDTH, is_waypoint, lay_out, layered
from fuseloc.report.rendering import render
from fuseloc.report.style import INK, SHADES

LEAST_DRAWN = 0.1
MOST_DRAWN = 24  # besides called terms, which are always drawn
_TOP, _BOX_HEIGHT, _ROW_HEIGHT, _LEGEND_WIDTH = 40, 56, 94, 330

_OUTLINES = ('stroke="#8a939c" stroke-dasharray="3 2"', f'stroke="{INK}" stroke-width="2"')  # not called, called


def _text(words: str) -> str:
    return str(escape(words)).replace("{", "&#123;").replace("}", "&#125;")


def _box(go_id: str, name: str, top: int) -> str:
    lines = textwrap.wrap(name, 20, max_lines=3, placeholder="…")
    label = "".join(
        f'<text y="{31 - 6 * len(lines) + 12 * row}">{_text(line)}</text>' for row, line in enumerate(lines)
    )
    return (
        f'<g transform="translate({{x}} {top})" fill="{{ink}}"><title>{_text(name)}</title>'
        f'<rect x="{-BOX_WIDTH // 2}" width="{BOX_WIDTH}" height="{_BOX_HEIGHT}" rx="6" fill="{{fill}}" {{outline}}/>'
        f'{label}<text x="-16" y="51" font-size="9.5">{_text(go_id)}</text>'
        f'<text x="39" y="51" font-weight="bold">{{probability}}</text></g>\n'
    )


def _link(top: int, through: bool) -> str:
    """A curve from the bottom of a parent's box to the top of a node's. At a waypoint it runs on through the row."""
    start = top - _ROW_HEIGHT + _BOX_HEIGHT
    bend = (start + top) // 2
    return f'<path d="M{{above}} {start}C{{above}} {bend} {{x}} {bend} {{x}} {top}v{_BOX_HEIGHT * through}"/>'


@dataclass(frozen=True)
class Subgraphs:
    graph: TermGraph
    terms: pd.DataFrame  # protein, node, percent, called: every term in the results
    placed: pd.DataFrame  # protein, node, x: those that are drawn, and waypoints
    drawing: dict[str, Any]

    @classmethod
    def of(cls, annotation: Annotation) -> "Subgraphs":
        named, table = annotation.graph, annotation.go_terms
        graph = layered({node: term["parents"] for node, term in named.items()})
        terms = pd.DataFrame(
            {
                "protein": pd.Index(annotation.locations["id"]).get_indexer(table["id"]),
                "node": pd.Index(graph.nodes).get_indexer(table["go_id"]),
                "percent": (100 * table["probability"]).round().astype(np.uint8),
                "called": table["called"],
            }
        )
        likely = terms[terms["called"] | (terms["percent"] >= 100 * LEAST_DRAWN)]
        rank = likely.groupby("protein")["percent"].rank(method="max", ascending=False)
        chosen = likely[likely["called"] | (rank <= MOST_DRAWN)]
        placed = lay_out(graph, chosen["protein"].to_numpy(), chosen["node"].to_numpy())

        nodes = {}
        for node in placed["node"].unique().tolist():
            name, top = graph.nodes[node], _TOP + _ROW_HEIGHT * int(graph.depths[node])
            nodes[node] = {
                "box": "" if is_waypoint(name) else _box(name, named[name]["name"], top),
                "link": _link(top, through=is_waypoint(name)),
                "parents": graph.parents[node],
                "foot": top + _BOX_HEIGHT + 6,
            }
        frame = render("subgraph.svg", shades=SHADES)
        sizes = {"margin": BOX_WIDTH // 2 + 5, "narrowest": _LEGEND_WIDTH}
        return cls(graph, terms, placed, {"frame": frame, "outlines": _OUTLINES, "nodes": nodes, **sizes})

    def svg(self, protein: int) -> str:
        places = self.placed[self.placed["protein"] == protein].set_index("node")["x"].to_dict()
        terms = {term.node: term for term in self.terms[self.terms["protein"] == protein].itertuples()}
        nodes, links, boxes = self.drawing["nodes"], [], []
        for node, x in places.items():
            links += [nodes[node]["link"].format(x=x, above=places[parent]) for parent in nodes[node]["parents"]]
            percent, called = (terms[node].percent, terms[node].called) if node in terms else (0, False)
            fill, ink = SHADES[percent]
            blanks = {"fill": fill, "ink": ink, "outline": _OUTLINES[called], "probability": f"{percent / 100:.2f}"}
            boxes.append(nodes[node]["box"].format(x=x, **blanks))
        return self.drawing["frame"].format(
            width=max([_LEGEND_WIDTH, *(x + self.drawing["margin"] for x in places.values())]),
            height=max((nodes[node]["foot"] for node in places), default=_TOP),
            links="".join(links),
            boxes="".join(boxes),
        )
