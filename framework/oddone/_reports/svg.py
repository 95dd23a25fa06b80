"""Charts as inline SVG, in the pages' own colours and type."""

import html
import io
import re
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib
import matplotlib.style
from matplotlib.figure import Figure

# The same as in templates/base.css.
INK, MUTED, RULE = "#1f2933", "#5c6773", "#d9dde1"
GREY, BLUE, RED, PURPLE = "#9aa7b3", "#3f76a6", "#bf4a30", "#7a5a9e"
SERIES = (BLUE, RED, "#3d8a6b", PURPLE, "#c28a1e", "#3a98a8", "#b0548a", MUTED)

_POINTS_AN_INCH = 72
_STYLE: dict[str, Any] = {
    "axes.edgecolor": GREY,
    "axes.labelcolor": MUTED,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": "medium",
    "font.sans-serif": ["DejaVu Sans"],
    "font.size": 13,
    "grid.color": RULE,
    "svg.fonttype": "none",
    "text.color": INK,
    "text.parse_math": False,
    "xtick.color": GREY,
    "xtick.labelcolor": MUTED,
    "ytick.color": GREY,
    "ytick.labelcolor": MUTED,
}


def chart(draw: Callable[[Figure], object], width: int, height: int, description: str) -> str:
    """What `draw` puts on a figure of that many CSS pixels, as markup. A `$` stays a `$`.

    The style holds only while it draws, and a user's matplotlibrc has no say in it.
    """
    # Charts on one page must not share ids, and the same chart must give the same file.
    style = _STYLE | {"svg.hashsalt": f"{description} {width}"}
    file = io.StringIO()
    with matplotlib.style.context(["default", style]), warnings.catch_warnings():
        # The browser sets the text, in fonts that have the glyphs.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure((width / _POINTS_AN_INCH, height / _POINTS_AN_INCH), layout="constrained")
        draw(figure)
        figure.savefig(file, format="svg", transparent=True)
    drawing = re.sub(r'(?<=<g) id="[^"]*"', "", file.getvalue().partition("</metadata>")[2])
    return (
        f'<svg class="chart" viewBox="0 0 {width} {height}" role="img" '
        f'aria-label="{html.escape(description)}">{drawing}'
    )
