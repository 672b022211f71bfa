"""A plot as the markup of the live page."""

from mlwidgets.views.backends.svg import axes, layers
from mlwidgets.views.toolkit.html import Html, join, on, tag
from mlwidgets.views.toolkit.scene import Plot

Size = tuple[float, float]
MAIN_SIZE, CURVE_SIZE = (540.0, 410.0), (236.0, 118.0)  #: Of the plots, until the page says.


def chart(plot: Plot, size: Size = MAIN_SIZE) -> Html:
    """Draw a plot's head, its axes and layers in the pad that takes the pointer, and its foot."""
    scene = plot.scene
    drawing = layers(scene, CURVE_SIZE if scene.compact else size)
    pad = tag(
        f"div.pad.{'stale' * plot.stale}",
        tag("svg.axis", axes(scene), aria_hidden="true"),
        tag(f"svg.layers.{'unframed' * scene.y_axis.blank}", drawing, aria_hidden="true"),
        role="application",
        tabindex=0,
        aria_label=plot.description,
        data_pointer=plot.pointer,
        data_size=not scene.compact and "{:.0f} {:.0f}".format(*size),
        style=f"{scene.inset};cursor:{plot.cursor}",
        **on("curve" if scene.compact else "main"),
    )
    return join(tag("div.head", plot.head), pad, tag("div.foot", plot.foot))
