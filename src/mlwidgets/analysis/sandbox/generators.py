"""The sandbox's generators, and the checked values of their parameters."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from sklearn.datasets import make_blobs, make_circles, make_moons

from mlwidgets.core.options import SEED
from mlwidgets.core.target import MOST_CLASSES
from mlwidgets.data.code import literal
from mlwidgets.data.naming import counted, listed, suggestion
from mlwidgets.models.param import Number

Points = tuple[np.ndarray, np.ndarray]  #: Coordinates by row, and each row's label.
MOST_CELLS = 10_000_000
FARTHEST = 1e9  #: The limit of any length or place.


def _finite(value: Any, dimensions: int, wanted: str) -> np.ndarray:
    try:
        numbers = np.array(value, dtype=float)
    except (TypeError, ValueError):
        raise TypeError(f"{wanted}; got {literal(value)}.") from None
    if numbers.ndim != dimensions or not numbers.size or not (abs(numbers) <= FARTHEST).all():
        raise ValueError(f"{wanted}, with no number beyond ±{FARTHEST:g}; got {literal(value)}.")
    return numbers


class _Centres(Number):
    """How many blobs there are, or where each stands."""

    def check(self, value: Any) -> Any:
        if not np.iterable(value) or isinstance(value, str):
            return super().check(value)
        places = _finite(value, 2, "centers must be a count, or places such as [[0, 0], [4, 1]]")
        super().check(len(places))
        return tuple(map(tuple, places.tolist()))


class _Spread(Number):
    """One value for all blobs, or one for each."""

    def check(self, value: Any) -> Any:
        if not np.iterable(value) or isinstance(value, str):
            return super().check(value)
        return tuple(Number.check(self, one) for one in value)


class _Box(Number):
    """A range. Its slider moves both ends."""

    def check(self, value: Any) -> Any:
        wanted = "center_box must be a low and a higher number, such as (-10, 10)"
        ends = _finite(value, 1, wanted).tolist()
        if len(ends) != 2 or ends[0] >= ends[1]:
            raise ValueError(f"{wanted}; got {literal(value)}.")
        return tuple(ends)


def _real(name: str, label: str, default: float, low: float, high: float, **limits: Any) -> Number:
    limits = {"least": low, "most": FARTHEST} | limits
    return Number(name=name, label=label, default=default, low=low, high=high, **limits)


_COUNT: dict[str, Any] = {"integer": True, "least": 1}
PARAMS: dict[str, Number] = {
    param.name: param
    for param in (
        _real("n_samples", "Points", 300, 10, 2000, log=True, most=1_000_000, **_COUNT),
        _real("n_features", "Features", 2, 2, 8, integer=True, most=100),
        _Centres(
            name="centers", label="Blobs", default=3, low=1, high=8, most=MOST_CLASSES, **_COUNT
        ),
        _Spread(
            name="cluster_std", label="Spread", default=1.0, low=0, high=5, least=0, most=FARTHEST
        ),
        _Box(name="center_box", label="Range", default=(-10.0, 10.0), low=1, high=20),
        _real("stretch", "Stretch", 4.0, 1, 10),
        _real("factor", "Inner circle", 0.5, 0, 0.95, most=0.99),
        _real("slope", "Slope", 0.8, -2, 2, least=-FARTHEST),
        _real("waves", "Waves", 1.0, 0, 3),
        _real("noise", "Noise", 0.15, 0, 1),
        _real("outliers", "Outliers", 0.03, 0, 0.3, most=1, why_most="as it is a share of rows"),
        _real(SEED.name, "Seed", 0, SEED.low, SEED.high, integer=True, most=SEED.most),
    )
}


def _stretched(stretch: float, **values: Any) -> Points:
    """Generate blobs drawn out along the diagonal of the first two features."""
    X, labels, centres = make_blobs(**values, return_centers=True)
    turn = np.array([[1, 1], [-1, 1]]) / np.sqrt(2)
    pull = turn.T @ np.diag([stretch**0.5, stretch**-0.5]) @ turn
    X[:, :2] = centres[labels, :2] + (X - centres[labels])[:, :2] @ pull
    return X, labels


def _noisy(
    truth: Callable[..., np.ndarray], n_samples: int, noise: float, outliers: float, **values: Any
) -> Points:
    """Scatter points about ``truth``. Outliers all lie above it, so they pull a fit one way."""
    random = np.random.default_rng(values.pop("random_state"))
    x, error = random.uniform(-2, 2, n_samples), random.normal(0, noise, n_samples)
    count = round(outliers * n_samples)
    error[:count] = random.uniform(1, 2, count) * (1.5 + 3 * noise)
    return np.column_stack([x, truth(x, **values) + error]), np.zeros(n_samples, dtype=int)


_line = partial(_noisy, lambda x, slope: slope * x)
_curve = partial(_noisy, lambda x, waves: np.sin(waves * np.pi * x / 2))


@dataclass(frozen=True)
class Generator:
    title: str
    make: Callable[..., Points]
    names: tuple[str, ...]  #: Its parameters.
    model: str = "knn"  #: The model that suits it.


def _seeded(*names: str) -> tuple[str, ...]:
    return ("n_samples", *names, "random_state")


_BLOBS = ("n_features", "centers", "cluster_std", "center_box")
GENERATORS = {
    "blobs": Generator("Blobs", make_blobs, _seeded(*_BLOBS)),
    "moons": Generator("Moons", make_moons, _seeded("noise")),
    "circles": Generator("Circles", make_circles, _seeded("factor", "noise")),
    "stretched": Generator("Stretched blobs", _stretched, _seeded(*_BLOBS, "stretch")),
    "line": Generator("Noisy line", _line, _seeded("slope", "noise", "outliers"), "least_squares"),
    "curve": Generator(
        "Noisy curve", _curve, _seeded("waves", "noise", "outliers"), "least_squares"
    ),
    "blank": Generator("Blank page", lambda: (np.empty((0, 2)), np.empty(0, dtype=int)), ()),
}


@dataclass(frozen=True)
class Formula:
    """A generator's name, and a value for every parameter, so that each outlasts a switch."""

    name: str = "blank"
    values: Mapping[str, Any] = field(
        default_factory=lambda: {name: param.default for name, param in PARAMS.items()}
    )

    @property
    def generator(self) -> Generator:
        return GENERATORS[self.name]

    @property
    def own(self) -> dict[str, Any]:
        """The values that the generator takes."""
        return {name: self.values[name] for name in self.generator.names}

    @property
    def blobs(self) -> int:
        centres = self.values["centers"]
        return centres if isinstance(centres, int) else len(centres)

    @property
    def spreads(self) -> tuple[float, ...]:
        """Each blob's ``cluster_std``."""
        spread = self.values["cluster_std"]
        return spread if isinstance(spread, tuple) else (spread,) * self.blobs

    def make(self) -> Points:
        return self.generator.make(**self.own)

    def changed(self, changes: Mapping[str, Any]) -> "Formula":
        """Return the formula under other values, or an error that says why they cannot work."""
        changes = dict(changes)
        name = changes.pop("generator", self.name)
        if not isinstance(name, str) or name not in GENERATORS:
            raise ValueError(
                f"There is no generator {literal(name)}. {suggestion(name, GENERATORS)}"
            )
        for key in changes:
            _check_name(key, name)
        checked = {key: PARAMS[key].check(value) for key, value in changes.items()}
        if isinstance(places := checked.get("centers"), tuple):
            checked.setdefault("n_features", PARAMS["n_features"].check(len(places[0])))
        formula = Formula(name, {**self.values, **checked})
        if "centers" in formula.own:
            formula._check_blobs()
        return formula

    def _check_blobs(self) -> None:
        rows, width, centres = (self.values[n] for n in ("n_samples", "n_features", "centers"))
        if isinstance(centres, tuple) and len(centres[0]) != width:
            raise ValueError(
                f"n_features is {width}, but each of centers has {len(centres[0])} coordinates. "
                "Set both together, or give centers as a count."
            )
        if len(self.spreads) != self.blobs:
            raise ValueError(
                f"cluster_std has {counted(len(self.spreads), 'value')} for "
                f"{counted(self.blobs, 'blob')}. Give one value for all, or set centers and "
                "cluster_std together with set_params."
            )
        if rows * width > MOST_CELLS:
            raise ValueError(
                f"n_samples × n_features must be at most {MOST_CELLS:,}; got {rows:,} × {width}."
            )


def _check_name(key: str, generator: str) -> None:
    if key not in PARAMS:
        known = ["generator", "model", *PARAMS]
        raise TypeError(f"There is no setting {key!r}. {suggestion(key, known)}")
    if key not in GENERATORS[generator].names:
        users = listed(name for name, other in GENERATORS.items() if key in other.names)
        raise ValueError(
            f"The generator {literal(generator)} takes no {key}. It is for {users}: "
            "set generator first."
        )
