"""The stage of any clusterer: rows over cells, silhouettes, and the clusters in words."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mlwidgets.analysis.clustering import cells
from mlwidgets.analysis.clustering.colouring import Colouring, coloured
from mlwidgets.analysis.clustering.grouping import labels_at, members
from mlwidgets.analysis.clustering.names import shown_names
from mlwidgets.analysis.clustering.profile import profile, silhouette_outlines
from mlwidgets.analysis.clustering.projection import (
    COMPONENTS,
    Plane,
    along,
    can_project,
    projection,
    usual_names,
)
from mlwidgets.analysis.curve import Curve
from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.geometry.cloud import Cloud
from mlwidgets.analysis.scores import training_silhouettes
from mlwidgets.analysis.study import Study
from mlwidgets.data.naming import column_name
from mlwidgets.views.clustering import clusters
from mlwidgets.views.clustering.elbow import QUANTITIES, cluster_curve
from mlwidgets.views.toolkit import palette, points
from mlwidgets.views.toolkit.html import Html, join
from mlwidgets.views.toolkit.inputs import menu
from mlwidgets.views.toolkit.scene import Layer, Line, Plot, Scene
from mlwidgets.widgets.session import NO_ROWS, Session
from mlwidgets.widgets.stage import Drawer, Gesture, Picture, Stage

#: Every colour always has a layer, so that a change of k changes only their data.
PALETTE = range(len(palette.COLOURS))
CENTRE_REACH = 14
NOWHERE = np.empty(0), np.empty(0)


@dataclass(frozen=True, eq=False)
class ClusterPicture(Picture):
    colouring: Colouring | None = None  #: None if it does not show the model's clusters.
    sheet: cells.Sheet | None = None
    regions: cells.Cells | None = None
    centres: tuple[np.ndarray, np.ndarray] = NOWHERE

    def centre_at(self, gesture: Gesture, pixels: float = CENTRE_REACH) -> int | None:
        x, y = self.centres
        away = np.hypot((x - gesture.x) * gesture.width, (y - gesture.y) * gesture.height)
        return int(away.argmin()) if len(away) and away.min() <= pixels else None


class ClusterStage(Stage):
    modes: tuple[tuple[str, str], ...] = (("pick", "Pick"), *Stage.modes[1:])

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._colouring: Colouring | None = None
        self._quantity = QUANTITIES[0]

    def draw(self, fit: Fit) -> Picture:
        study, plane = fit.study, self.plane(fit.study)
        colouring = coloured(fit, self._colouring, len(PALETTE))
        colours, roster = colouring.colours, self._roster(fit, colouring)
        cloud = cells.cluster_cloud(fit, plane, colours, self.session.selection)
        sheet, own = cells.sheet(fit, plane), cells.own_centres(fit)
        found = None if sheet is None else cells.model_cells(fit, sheet)
        centres = NOWHERE if sheet is None or own is None else sheet.places(own)
        keys = clusters.legend_keys(roster.profile.numbers, colours, roster.names)
        plot = self.plot(study, plane, cloud, found, colours, centres, keys)
        worded = colours.tobytes(), tuple(roster.names.items()), tuple(roster.chosen)
        side = fit.lately(("side", worded), lambda: _side(fit, roster))
        return ClusterPicture(
            fit, plot, side, cloud, named(plane), colouring, sheet, found, centres
        )

    def plot(
        self,
        study: Study,
        plane: Plane,
        cloud: Cloud,
        found: cells.Cells | None,
        colours: np.ndarray,
        centres: tuple[np.ndarray, np.ndarray],
        keys: list[tuple[int, str]],
        trails: tuple[np.ndarray, np.ndarray] = NOWHERE,
    ) -> Plot:
        layers: list[Layer] = [
            clusters.cell_layer(found, tuple(colours.tolist())),
            *points.cloud_layers(cloud, [*PALETTE, -1], self.session.selection),
            Line("trails", *trails, palette.INK, 1.5, 0.75),
            *clusters.centre_layers(*centres, colours),
        ]
        return Plot(
            Scene(*plane.axes, layers),
            self.toolbar(*self._menus(study, plane)),
            points.legend(keys, cloud, _remark(study, plane, found is not None)),
            "Rows coloured by cluster. Arrow keys select the next cluster.",
            self.pointer,
            "pointer" if self.look.mode == "pick" and not self.tool else "crosshair",
        )

    def plane(self, study: Study) -> Plane:
        wanted = self.look.axes
        names: list[Hashable] = list(usual_names(study))
        if wanted == COMPONENTS:
            names = list(COMPONENTS) if can_project(study) else names
        elif kept := [name for name in wanted if name in study.features]:
            spare = iter(name for name in study.features if name not in kept)
            both = (name if name in kept else next(spare, None) for name in (*wanted, None)[:2])
            names = [name for name in both if name is not None]
        x, y, *_ = *names, None
        axes = along(study, x).axis, along(study, y).axis
        unchanged = not wanted or wanted == tuple(names)
        return Plane((x, y), self.windowed(*axes) if unchanged else axes)

    def shown(self, picture: Picture) -> None:
        assert isinstance(picture, ClusterPicture)
        last, self.picture = self.picture, picture
        self._colouring = picture.colouring or self._colouring
        if last is None or last.fit.study is picture.fit.study:
            return
        old, new = last.fit.study, picture.fit.study
        turned = picture.axes == COMPONENTS and (
            old.features != new.features or old.problem.scale != new.problem.scale
        )
        if turned or picture.axes not in (last.axes, self.look.axes):  # the zoom was in other units
            zoomed, axes = any(self.look.window), picture.axes if self.look.axes else ()
            self.look = replace(self.look, axes=axes, window=(None, None))
            if zoomed:
                self.redraw()

    def draw_curve(self, fit: Fit, name: str, curve: Curve | None) -> Plot:
        return cluster_curve(fit, name, curve, self._quantity)

    def drawers(self, fit: Fit) -> Mapping[str, Drawer]:
        def table(shown: Fit) -> Html:
            colouring = coloured(shown, self._colouring, len(PALETTE))
            return clusters.heat_table(self._roster(shown, colouring))

        return {"Profile": Drawer(table)}

    def point(self, gesture: Gesture, picture: Picture) -> None:
        assert isinstance(picture, ClusterPicture)
        if gesture.phase == "press":
            self._pick(_cluster_at(gesture, picture), gesture.shift)
        elif gesture.phase == "nudge":
            numbers, chosen = profile(picture.fit).numbers, self._chosen(picture.fit)
            at = numbers.index(chosen[0]) + int(gesture.x + gesture.y) if chosen else 0
            self._pick(numbers[at % len(numbers)])

    def on_cluster(self, cluster: int, _: Any) -> None:
        self._pick(cluster)

    def on_rename(self, cluster: int, text: str) -> None:
        with self.session.lock:
            fit = self._settled("renamed")
            names = {**fit.names, cluster: text.strip()}
            self.session.change({"names": {n: names[n] for n in sorted(names) if names[n]}})

    def on_quantity(self, _: Any, position: Any) -> None:
        self._quantity = QUANTITIES[int(position)]

    def on_axis(self, index: int, position: Any) -> None:
        study = self.session.fit.study
        names: list[Hashable] = list(COMPONENTS)
        if int(position) < len(study.features):
            chosen, plane = study.features[int(position)], self.plane(study)
            names = list(study.features[:2] if plane.projected else named(plane))
            if chosen in names:
                names[names.index(chosen)] = names[index]
            names[index] = chosen
        self.look = replace(self.look, axes=tuple(names), window=(None, None))

    def _menus(self, study: Study, plane: Plane) -> list[Html]:
        """Each lists the features, then the component."""
        menus = []
        for index, name in enumerate(named(plane)):
            letter = "xy"[index]
            labels = [f"{letter}: {column_name(feature)}" for feature in study.features]
            labels += [f"{letter}: component {index + 1}"] * can_project(study)
            chosen = len(study.features) if plane.projected else study.features.index(name)
            menus.append(menu(f"{letter} axis", "axis", index, labels, chosen))
        return menus

    def _roster(self, fit: Fit, colouring: Colouring) -> clusters.Roster:
        names, sampled = shown_names(self.session.fit, fit), fit.study.is_preview
        return clusters.Roster(profile(fit), colouring.colours, names, self._chosen(fit), sampled)

    def _chosen(self, fit: Fit) -> list[int]:
        """The clusters that make up the selection, if it is made of whole ones."""
        selection, (rows, labels) = self.session.selection, members(fit)
        if not len(selection) or fit.study.is_preview:
            return []
        inside = labels[np.isin(rows, selection, assume_unique=True, kind="table")]
        numbers = np.flatnonzero(np.bincount(inside + 1)) - 1
        return numbers.tolist() if profile(fit).sizes[numbers].sum() == len(selection) else []

    def _settled(self, doing: str) -> Fit:
        """The current fit, provided that the cluster numbers on the page are its own."""
        fit = self.session.fit
        if self.picture is None or self.picture.fit.memo is not fit.memo:
            raise ValueError(f"Clusters can be {doing} once all rows are fitted.")
        return fit

    def _pick(self, cluster: int | None, add: bool = False) -> None:
        fit = self._settled("selected")
        (rows, labels), chosen = members(fit), self._chosen(fit)
        picked = NO_ROWS if cluster is None or chosen == [cluster] else rows[labels == cluster]
        self.session.select(np.union1d(self.session.selection, picked) if add else picked)


def named(plane: Plane) -> tuple[Hashable, ...]:
    return tuple(name for name in plane.names if name is not None)


def _side(fit: Fit, roster: clusters.Roster) -> Html:
    scores = training_silhouettes(fit)
    sampled = scores.sampled or fit.study.is_preview
    return join(
        clusters.silhouette_plot(roster, silhouette_outlines(fit), scores.means[0], sampled),
        clusters.cluster_list(roster),
    )


def _cluster_at(gesture: Gesture, picture: ClusterPicture) -> int | None:
    """That of the centre under the pointer, or else of the row, or else of the cell."""
    if (centre := picture.centre_at(gesture)) is not None:
        return centre
    cloud = picture.cloud
    if cloud and (index := cloud.nearest(gesture.x, gesture.y, gesture.reach())) is not None:
        return int(labels_at(picture.fit, cloud.rows[[index]])[0])
    if picture.regions is None:
        return None
    height, width = (grid := picture.regions.clusters).shape
    return int(grid[int(gesture.y * (height - 0.5)), int(gesture.x * (width - 0.5))])


def _remark(study: Study, plane: Plane, with_cells: bool) -> str:
    hidden = len(study.features) - len(named(plane))
    if plane.projected:
        words = f"projection with {projection(study).share:.0%} of the variance"
        return words + " · cells: a slice along it" * with_cells
    if not hidden:
        return ""
    words = f"projection on 2 of {len(study.features):,} features"
    return words + " · cells: a slice, with the rest at their mean" * with_cells
