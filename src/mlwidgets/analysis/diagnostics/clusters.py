"""Clusters that any table would give, and a k that was chosen over a higher silhouette."""

from collections.abc import Iterator

from mlwidgets.analysis.clustering.grouping import cluster_count
from mlwidgets.analysis.clustering.structure import STAND_INS, has_groups
from mlwidgets.core.fit import Fit
from mlwidgets.data.notes import Fix, Note


def structure_notes(fit: Fit) -> Iterator[Note]:
    if not fit.study.task.supervised and cluster_count(fit) > 1 and has_groups(fit.study) is False:
        text = (
            "No sign of real clusters: these rows fall into groups no better than "
            f"{STAND_INS} random tables with the same spreads and correlations do. "
            "Take the clusters as slices of one crowd, or try other features."
        )
        yield Note("no_clusters", text, warning=True)


def choice_notes(fit: Fit) -> Iterator[Note]:
    if fit.study.task.supervised or (name := fit.auto_param) is None:
        return
    curve = fit.curve()
    if (choice := curve.choice) and choice.why and choice.highest is not None:
        other, scores = curve.values[choice.highest], curve.columns["silhouette"]
        text = (
            f"{name}={other} has a higher silhouette ({scores[choice.highest]:.2f} against "
            f"{scores[choice.best]:.2f}) but was passed over, because {choice.why}."
        )
        yield Note("passed_over", text, fix=Fix(f"Use {name}={other}", {name: other}))
