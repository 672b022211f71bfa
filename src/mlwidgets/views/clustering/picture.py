"""A clustering's views: rows over cells, and for k-means one run of it, step by step."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from mlwidgets.analysis.clustering import cells
from mlwidgets.analysis.clustering.colouring import Colouring, coloured
from mlwidgets.analysis.clustering.grouping import NOISE, members
from mlwidgets.analysis.clustering.names import cluster_names
from mlwidgets.analysis.clustering.profile import profile, silhouette_outlines, unused_features
from mlwidgets.analysis.clustering.projection import (
    COMPONENTS,
    along,
    can_project,
    projection,
    usual_names,
)
from mlwidgets.analysis.clustering.run import Run
from mlwidgets.analysis.clustering.stability import stability
from mlwidgets.analysis.geometry.axes import Plane
from mlwidgets.analysis.geometry.cloud import Cloud
from mlwidgets.analysis.scores import training_silhouettes
from mlwidgets.core.fit import Fit
from mlwidgets.core.study import Study
from mlwidgets.models.kmeans.clusterer import KMeansClustering
from mlwidgets.runtime.scheduler import CALM, Job
from mlwidgets.views.clustering import clusters
from mlwidgets.views.clustering.elbow import cluster_curve
from mlwidgets.views.clustering.run import run_panel
from mlwidgets.views.stage import BOXES, Drawer, Stage, View, axis_menu, mode, pointer, toolbar
from mlwidgets.views.state import Look, Picture, State
from mlwidgets.views.toolkit import palette, points
from mlwidgets.views.toolkit.html import Html, join
from mlwidgets.views.toolkit.inputs import segmented
from mlwidgets.views.toolkit.scene import Layer, Line, Plot, Points, Scene

#: Every colour always has a layer, so that a change of k changes only their data.
PALETTE = range(len(palette.COLOURS))
LABELS = {"clusters": "Clusters", "steps": "Step by step"}
Places = tuple[np.ndarray, np.ndarray]
NOWHERE = np.empty(0), np.empty(0)


@dataclass(frozen=True, eq=False)
class ClusterPicture(Picture):
    sheet: cells.Sheet | None = None
    regions: cells.Cells | None = None
    centres: Places = NOWHERE


def is_steppable(fit: Fit) -> bool:
    return isinstance(fit.algorithm, KMeansClustering)


def current_run(state: State) -> Run:
    """Return the run on the page. A change of settings takes it back to its start."""
    fit, run = state.fit, state.run
    init, seed = fit.values["init"], fit.study.problem.random_state
    begin = partial(run.under, fit) if run else partial(Run.begun, fit, init, seed)
    return fit.cache.get(("run", fit.key, run), begin, keep=run is None or run.fit.key != fit.key)


def chosen_clusters(fit: Fit, selection: np.ndarray) -> list[int]:
    """Return the clusters that make up the selection, if it is made of whole ones."""
    if not len(selection) or fit.study.is_preview:
        return []
    rows, labels = members(fit)
    inside = labels[np.isin(rows, selection, assume_unique=True, kind="table")]
    numbers = np.flatnonzero(np.bincount(inside + 1)) - 1
    return numbers.tolist() if profile(fit).sizes[numbers].sum() == len(selection) else []


def _plane(study: Study, look: Look) -> tuple[Plane, Hashable]:
    """Return the plane that is drawn, and its units."""
    names: Any = usual_names(study)
    if look.axes == COMPONENTS:
        names = COMPONENTS if can_project(study) else names
    elif kept := [name for name in look.axes if name in study.features]:
        spare = (name for name in study.features if name not in kept)
        both = (name if name in kept else next(spare, None) for name in (*look.axes, None)[:2])
        names = tuple(name for name in both if name is not None)
    units = (names, study.features, study.problem.scale) if names == COMPONENTS else names
    (x, y), (across, up) = [*names, None][:2], look.window(units)
    axes = along(study, x).axis.within(across), along(study, y).axis.within(up)
    return Plane((x, y), axes), units


def _clusters(state: State, fit: Fit) -> Picture:
    (plane, units), selection = _plane(fit.study, state.look), state.selection.positions
    colouring = _colouring(state, fit)
    colours, roster = colouring.colours, _roster(state, fit)
    cloud = cells.cluster_cloud(fit, plane, colours, selection)
    sheet, own = cells.sheet(fit, plane), cells.own_centres(fit)
    regions = None if sheet is None else cells.model_cells(fit, sheet)
    centres = NOWHERE if sheet is None or own is None else sheet.places(own)
    keys = clusters.legend_keys(roster.profile.numbers, colours, roster.names)
    plot = _plot(state, fit.study, cloud, regions, colours, centres, keys)
    worded = fit.key, colours.tobytes(), tuple(roster.names.items()), tuple(roster.chosen)
    side = fit.cache.get(("side", worded, roster.stability is None), lambda: _side(fit, roster))
    return ClusterPicture(
        "clusters",
        fit,
        plot,
        side,
        cloud,
        plane.named,
        units,
        colouring,
        sheet=sheet,
        regions=regions,
        centres=centres,
    )


def _steps(state: State, fit: Fit) -> Picture:
    run = current_run(state)
    study, step, count, rows = run.fit.study, run.step, len(run.step.centres), run.data.fit_rows
    plane, units = _plane(study, state.look)
    sheet = cells.sheet(run.fit, plane)
    assert sheet is not None
    colours = np.append(np.arange(count) % len(PALETTE), NOISE).astype(np.int8)
    labels = np.full(len(rows), NOISE) if step.labels is None else step.labels
    cloud = study.cache.get(
        ("run", plane, None if step.labels is None else step),
        lambda: cells.grouped_cloud(study, plane, rows, colours[labels]),
    ).including(state.selection.positions)
    # The cells are those of the last assignment, so that an update visibly leaves them behind.
    regions = cells.nearest_cells(sheet, run.steps[run.position - (step.phase == "update")].centres)
    centres, keys = sheet.places(step.centres), clusters.legend_keys(range(count), colours, {})
    visited = [sheet.places(each.centres) for each in run.taken if each.phase != "assign"]
    gap = np.full_like(visited[0], np.nan)
    trails = np.array([*visited, gap]).transpose(1, 2, 0).reshape(2, -1)
    plot = _plot(state, study, cloud, regions, colours, centres, keys, tuple(trails))
    held = (state.drag.held or 0) % count if state.drag else 0
    ring = Points("held", centres[0][[held]], centres[1][[held]], area=520, hollow=True)
    plot = replace(
        plot,
        scene=replace(plot.scene, layers=[*plot.scene.layers, ring]),
        remarks=[*plot.remarks, "arrow keys move the ringed centre"],
        description="One run of k-means. Arrow keys move the ringed centre; Shift picks another.",
    )
    inertia = None if fit.study.is_preview else fit.trained.estimator.inertia_
    side = join(_switch("steps"), run_panel(run, state.playing, inertia))
    return ClusterPicture(
        "steps",
        fit,
        plot,
        side,
        cloud,
        plane.named,
        units,
        None,
        sheet=sheet,
        regions=regions,
        centres=centres,
    )


def _plot(
    state: State,
    study: Study,
    cloud: Cloud,
    regions: cells.Cells | None,
    colours: np.ndarray,
    centres: Places,
    keys: list[tuple[int, str]],
    trails: Any = NOWHERE,
) -> Plot:
    look, stepping = state.look, trails is not NOWHERE
    (plane, units), modes = _plane(study, look), {"pick": "Move" if stepping else "Pick", **BOXES}
    layers: list[Layer] = [
        clusters.cell_layer(study, regions, tuple(colours.tolist())),
        *points.cloud_layers(study, cloud, [*PALETTE, -1], state.selection.positions),
        Line("trails", trails[0], trails[1], palette.INK, 1.5, 0.75),
        *clusters.centre_layers(*centres, colours),
    ]
    more = [[(each, f"component {each.value + 1}")] * can_project(study) for each in COMPONENTS]
    menus = (axis_menu(i, study.features, name, more[i]) for i, name in enumerate(plane.named))
    return Plot(
        Scene(*plane.axes, layers),
        toolbar(look, modes, units, *menus),
        points.legend(keys),
        [*_remarks(study, plane, regions is not None), *points.remarks(cloud, study)],
        "Rows coloured by cluster. Arrow keys select the next cluster.",
        pointer(look),
        "crosshair" if mode(look, modes) != "pick" else "grab" if stepping else "pointer",
    )


def _colouring(state: State, fit: Fit) -> Colouring:
    return coloured(fit, state.planned.get(fit.key, state.colouring), len(PALETTE))


def _roster(state: State, fit: Fit) -> clusters.Roster:
    colours = _colouring(state, fit).colours
    chosen = chosen_clusters(fit, state.selection.positions)
    sampled, stable = fit.study.is_preview, state.result("stability", fit.key)
    return clusters.Roster(profile(fit), colours, cluster_names(fit), chosen, sampled, stable)


def _jobs(state: State) -> Iterator[Job]:
    if state.look.view != "steps" or not is_steppable(state.fit):
        yield Job("stability", state.fit.key, partial(stability, state.fit), delay=CALM)


def _side(fit: Fit, roster: clusters.Roster) -> Html:
    scores = training_silhouettes(fit)
    sampled = scores.sampled or fit.study.is_preview
    return join(
        is_steppable(fit) and _switch("clusters"),
        clusters.silhouette_plot(roster, silhouette_outlines(fit), scores.means[0], sampled),
        clusters.cluster_list(roster),
    )


def _switch(view: str) -> Html:
    return segmented("What the picture shows", "view", LABELS.items(), view)


def _remarks(study: Study, plane: Plane, with_cells: bool) -> list[str]:
    if plane.names == COMPONENTS:
        words = f"a flat view that keeps {projection(study.whole).share:.0%} of the variance"
        return [words, "shading: the nearest centre" * with_cells]
    if len(study.features) == len(plane.named):
        return []
    words = f"2 of {len(study.features):,} features"
    return [words, "shading: the nearest centre, with the others at their mean" * with_cells]


STAGE = Stage(
    {"clusters": View(_clusters), "steps": View(_steps, is_steppable)},
    lambda s, fit, name, curve, value: cluster_curve(fit, name, curve, value, s.look.quantity),
    {
        # The profile is the model's, whose colours a run does not share.
        "profile": Drawer(
            "Profile",
            lambda state, fit: clusters.heat_table(_roster(state, fit), unused_features(fit)),
            lambda state, fit: not (state.look.view == "steps" and is_steppable(fit)),
        )
    },
    _jobs,
)
