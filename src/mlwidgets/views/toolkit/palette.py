"""One colour and one shape for each class or cluster, everywhere."""

import math
from functools import lru_cache

import numpy as np

from mlwidgets.views.toolkit.html import Html, tag

# The first six are from Okabe and Ito's colour-blind-safe set.
COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9"),
    *("#7b52c7", "#999933", "#aa3366", "#8c6239", "#2ec4b6", "#5b6b7a"),
)
#: For groups past those: lighter and darker ones, in the gaps between their hues.
MORE_COLOURS = (
    *("#e6194b", "#6fbf3b", "#b79cf2", "#d4c11c", "#f032e6", "#0b7a75"),
    *("#ff9d87", "#4a55e8", "#3f7d20", "#c9a27e", "#8fa8c0", "#a1341f"),
)
_ALL = COLOURS + MORE_COLOURS
#: On a live page, the first colour is lighter in a dark theme.
FOLLOWED = {COLOURS[0]: f"var(--mlw-blue,{COLOURS[0]})"}
MARKERS = ("circle", "square", "triangle-up", "diamond", "cross", "triangle-down", "ellipse")
NO_GROUP = "#9aa3ad"
INK, MUTED, ACCENT, PAPER, RULE = (
    f"var(--mlw-{n})" for n in ("ink", "muted", "accent", "paper", "line")
)
#: The light theme of js/styles/theme.css, for files that have no style sheet.
LIGHT = {INK: "#1f2328", MUTED: "#5f6975", ACCENT: "#1976d2", PAPER: "#fff", RULE: "#e1e5ea"}


def colour(group: int) -> str:
    return NO_GROUP if group < 0 else _ALL[group % len(_ALL)]


def marker(group: int) -> str:
    return "circle" if group < 0 else MARKERS[group % len(MARKERS)]


def rgb(groups: np.ndarray) -> np.ndarray:
    """Return the colour of each group, as three bytes along a new last axis."""
    table = np.array([list(bytes.fromhex(code[1:])) for code in (*_ALL, NO_GROUP)], np.uint8)
    return table[np.where(groups < 0, len(_ALL), groups % len(_ALL))]


def ink_on(group: int) -> str:
    """Return black or white, whichever reads better on the group's colour."""
    light = (rgb(np.array(group)) / 255) ** 2.2 @ (0.2126, 0.7152, 0.0722)
    return "#000" if light > 0.18 else "#fff"


def outline(shape: str, area: float) -> str:
    """Return an SVG path of a marker, relative to its centre."""
    steps = np.diff(np.round(corners(shape, area), 1), axis=0, prepend=0)
    return "m" + " ".join(f"{x:.1f},{y:.1f}" for x, y in steps) + "z"


def corners(shape: str, area: float) -> np.ndarray:
    """Return a marker as a polygon around its centre."""
    r = math.sqrt(area / math.pi)
    if shape in ("circle", "ellipse"):
        turn = np.linspace(0, 2 * math.pi, 16, endpoint=False)
        stretch = (1, 1) if shape == "circle" else (1.4, 0.7)
        return r * np.column_stack([np.cos(turn), np.sin(turn)]) * stretch
    arm = [(0.4, -1.2), (0.4, -0.4), (1.2, -0.4), (1.2, 0.4), (0.4, 0.4), (0.4, 1.2)]
    unit = {
        "square": [(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)],
        "triangle-up": [(0, -1.3), (1.3, 1), (-1.3, 1)],
        "triangle-down": [(0, 1.3), (1.3, -1), (-1.3, -1)],
        "diamond": [(0, -1.25), (1.25, 0), (0, 1.25), (-1.25, 0)],
        "cross": [*arm, *((-x, -y) for x, y in arm)],
    }[shape]
    return np.array(unit) * r


def mark(group: int) -> Html:
    return tag("path", d=f"M6,6{outline(marker(group), 56)}", fill=colour(group))


#: The marks of a legend that are no group's: their opacity, the radius of their corners, and each
#: rectangle's left, top, width and height in a square of 12 pixels.
SIGNS: dict[str, tuple[float, float, list[tuple[float, ...]]]] = {
    "": (1, 0, []),
    "line": (1, 0, [(0, 5, 12, 2)]),
    "dashed": (1, 0, [(left, 5.5, 3, 1.2) for left in (0, 4.5, 9)]),
    "narrow": (0.32, 0, [(0, 1, 12, 10)]),
    "wide": (0.14, 0, [(0, 1, 12, 10)]),
    "stalk": (1, 0, [(5, 1, 1.5, 10)]),
    "dot": (1, 4, [(2, 2, 8, 8)]),
}


def sign(kind: str, paint: str) -> Html:
    opacity, radius, boxes = SIGNS[kind]
    drawn = (tag("rect", x=x, y=y, width=w, height=h, rx=radius) for x, y, w, h in boxes)
    return tag("g", drawn, style=f"fill:{paint}", opacity=opacity)


@lru_cache(maxsize=256)
def swatch(group: int) -> Html:
    return tag("svg.swatch", mark(group), viewBox="0 0 12 12", aria_hidden="true")
