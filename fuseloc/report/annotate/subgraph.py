"""Draws GO subgraphs. The drawing is SVG with `{blanks}`, which `explain` fills in here and the report in a browser."""

import textwrap
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import escape

from fuseloc.fgga.graph import TermGraph
from fuseloc.report.annotate.layout import BOX_WIDTH, is_waypoint, lay_out, layered
from fuseloc.report.annotate.reading import Results
from fuseloc.report.style import FONT, INK, SHADES

LEAST_DRAWN = 0.1
MOST_DRAWN = 24  # besides called terms, which are always drawn
_TOP, _BOX_HEIGHT, _ROW_HEIGHT, _LEGEND_WIDTH = 40, 56, 94, 330

_FRAME = f"""\
<svg xmlns="http://www.w3.org/2000/svg" width="{{width}}" height="{{height}}" viewBox="0 0 {{width}} {{height}}" \
font-family="{FONT}" font-size="11" text-anchor="middle" fill="{INK}" role="img" aria-label="GO subgraph">
<rect width="100%" height="100%" fill="#fff"/>
<linearGradient id="scale">{"".join(f'<stop offset="{p}%" stop-color="{SHADES[p][0]}"/>' for p in range(0, 101, 25))}\
</linearGradient>
<g font-size="12"><text x="38" y="19">Probability</text><text x="82" y="19">0</text><text x="208" y="19">1</text>
<rect x="90" y="9" width="110" height="12" fill="url(#scale)" stroke="#8a939c" stroke-width="0.5"/>
<rect x="240" y="8" width="26" height="14" rx="4" fill="none" stroke="{INK}" stroke-width="2"/>\
<text x="290" y="19">called</text></g>
<g fill="none" stroke="#7b8794" stroke-width="1.2">{{links}}</g>
{{boxes}}
</svg>
"""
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
    """From the foot of a parent to a node's head, and on through its row if it is a waypoint."""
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
    def of(cls, results: Results) -> "Subgraphs":
        named = {node: term for node, term in results.graph.items() if node.startswith("GO:")}
        graph = layered({node: [p for p in term["parents"] if p in named] for node, term in named.items()})
        table, go_ids = results.go_terms, results.go_terms["go_id"].cat
        terms = pd.DataFrame(
            {
                "protein": table["protein"],
                "node": np.array([graph.column.get(name, -1) for name in go_ids.categories], np.int32)[go_ids.codes],
                "percent": (100 * table["probability"]).round().astype(np.uint8),
                "called": table["called"],
            }
        )
        terms = terms[terms["node"] >= 0]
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
        sizes = {"margin": BOX_WIDTH // 2 + 5, "narrowest": _LEGEND_WIDTH}
        return cls(graph, terms, placed, {"frame": _FRAME, "outlines": _OUTLINES, "nodes": nodes, **sizes})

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
        return _FRAME.format(
            width=max([_LEGEND_WIDTH, *(x + self.drawing["margin"] for x in places.values())]),
            height=max((nodes[node]["foot"] for node in places), default=_TOP),
            links="".join(links),
            boxes="".join(boxes),
        )
