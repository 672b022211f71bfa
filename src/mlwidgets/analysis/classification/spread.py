"""How held-out probabilities are spread within each true class."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from mlwidgets.analysis.classification.thresholds import score_method
from mlwidgets.core.fit import Fit
from mlwidgets.core.predictions import Predictions, joined
from mlwidgets.core.study import Study
from mlwidgets.runtime.cache import cached

MOST_LANES = 26  #: Rarer classes share a further one.
BINS, BLUR = 120, 2.5
FEW_SCORES = 60  #: With no more distinct scores, rows are scattered a little around them.
WIDEST, NARROWEST = 0.44, 0.03  #: Half of a lane's shape, where the lanes are 1 apart.


@dataclass(frozen=True, eq=False)
class Spread:
    """A lane for each true class, from the top. Its shape is as thick as its rows are dense."""

    held_out: Predictions
    span: tuple[float, float]
    classes: np.ndarray  #: Those with a lane of their own.
    scores: np.ndarray  #: Of the positive of two classes, and otherwise of the row's own.
    x: np.ndarray  #: The same, with ties scattered.
    y: np.ndarray
    along: np.ndarray  #: The scores at which the shapes are measured.
    shapes: np.ndarray  #: Half the thickness, by lane from the bottom.
    jittered: bool


def can_spread(fit: Fit) -> bool:
    """Test quickly whether the model gives scores. ``spread`` makes sure."""
    return fit.scoring == "predict_proba" or score_method(fit) is not None


@cached
def spread(fit: Fit) -> Spread | None:
    if not can_spread(fit):
        return None
    problem, scored = fit.study.problem, _scored(fit)
    if scored.scores is None:
        return None
    truth, two = problem.y[scored.rows], len(problem.classes) == 2
    scores = scored.positive_scores if two else scored.scores[np.arange(len(truth)), truth]
    if not np.isfinite(scores).all():
        return None
    low, high = (0.0, 1.0) if fit.scoring == "predict_proba" else _round_span(scores)
    classes, lane_of = _lanes(fit.study.whole)
    lanes, count = lane_of[truth], int(lane_of.max()) + 1
    across, up = _offsets(fit.study.whole)[:, scored.rows]

    distinct = np.unique(scores.round(9))
    step = np.diff(distinct).min() if 1 < len(distinct) <= FEW_SCORES else 0
    x = scores + 0.3 * min(step, (high - low) / 15) * across
    x = high - abs(high - low - abs(x - low))  # folded back at the ends: nothing is over 100%
    bins = np.clip((x - low) / (high - low) * BINS, 0, BINS - 1).astype(int)
    counts = np.bincount(lanes * BINS + bins, minlength=count * BINS).reshape(count, BINS)
    dense = gaussian_filter1d(counts.astype(float), BLUR, axis=1)
    shapes = WIDEST * dense / np.maximum(dense.max(axis=1, keepdims=True), 1e-9)
    y = lanes + np.maximum(shapes[lanes, bins], NARROWEST) * up
    along = np.linspace(low, high, BINS)
    return Spread(scored, (low, high), classes, scores, x, y, along, shapes, bool(step))


def _scored(fit: Fit) -> Predictions:
    if fit.unseen.scores is not None:
        return fit.unseen
    parts = [part for part in (fit.probabilities("cv"), fit.probabilities("test")) if part]
    scored = joined(parts or [fit.unseen])
    return scored[np.argsort(scored.rows)]


def _round_span(scores: np.ndarray) -> tuple[float, float]:
    """Return a span around zero that holds the scores, rounded so that it seldom moves."""
    reach = float(2 ** (np.ceil(2 * np.log2(max(abs(scores).max(), 1e-9))) / 2))
    return -reach, reach


@cached
def _lanes(study: Study) -> tuple[np.ndarray, np.ndarray]:
    """Return the commonest classes, and the height of every class's lane."""
    problem = study.problem
    sizes = np.bincount(problem.y[problem.train], minlength=len(problem.classes))
    order = np.array(study.target.order)
    classes = order[np.isin(order, np.argsort(-sizes, kind="stable")[:MOST_LANES])]
    heights = np.zeros(len(sizes), dtype=int)
    heights[classes[::-1]] = np.arange(len(classes)) + (len(classes) < len(sizes))
    return classes, heights


@cached
def _offsets(study: Study) -> np.ndarray:
    """Return each row's jitter, which is the same from one fit to the next."""
    return np.random.default_rng(0).uniform(-1, 1, (2, len(study.problem.y))).astype(np.float32)
