"""How figures look. Matplotlib is imported on first use, and its global settings are left alone."""

import io
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay apart under every common kind of colour blindness.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#f0e442")
GREY = "#8a939c"
INK = "#1b2530"
FONT = "Helvetica, Arial, sans-serif"
_RAMP = ((247, 251, 255), (198, 219, 239), (126, 184, 220), (43, 120, 186), (8, 69, 126))  # one hue, light to dark


def _shade(percent: int) -> tuple[str, str]:
    step = min(percent // 25, 3)
    mixed = (round(a + (b - a) * (percent / 25 - step)) for a, b in zip(*_RAMP[step : step + 2], strict=True))
    return f"#{bytes(mixed).hex()}", "#fff" if percent >= 72 else "#000"


SHADES = [_shade(percent) for percent in range(101)]  # a probability's colour, and that of text on it

_SVG_SETTINGS: Any = {
    "svg.hashsalt": "fuseloc",  # the same ids in every run
    "svg.fonttype": "none",  # text stays text, for editing and searching
    "font.sans-serif": ["DejaVu Sans", "Arial", "Helvetica"],
}


def new_figure(width: float = 6.4, height: float = 4.0, **options: Any) -> "Figure":
    """An empty figure of that size in inches. Call its `subplots()`; `options` are those of `Figure`."""
    from matplotlib.figure import Figure

    class StyledFigure(Figure):
        def add_subplot(self, *place: Any, **settings: Any) -> "Axes":
            axes = super().add_subplot(*place, **settings)
            axes.set_prop_cycle(color=PALETTE)
            axes.spines[["top", "right"]].set_visible(False)
            axes.tick_params(labelsize=9)
            axes.set_axisbelow(True)
            return axes

    return StyledFigure(figsize=(width, height), **{"layout": "constrained", **options})


def figure_svg(figure: "Figure") -> str:
    """The figure as SVG, the same bytes in every run. Text is never read as mathematics: it may be a user's."""
    from matplotlib import rc_context
    from matplotlib.text import Text
    from matplotlib.ticker import LogFormatter, NullFormatter

    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        if isinstance(axis.get_major_formatter(), LogFormatter):
            axis.set_major_formatter("{x:,g}")
            axis.set_minor_formatter(NullFormatter())
    for text in figure.findobj(Text):
        text.set_parse_math(False)
    written = io.StringIO()
    with rc_context(_SVG_SETTINGS):
        figure.savefig(written, format="svg", metadata={"Date": None, "Creator": None})
    return written.getvalue()
