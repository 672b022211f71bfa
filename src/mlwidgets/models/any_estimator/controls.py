"""Controls for a user's estimator: fitted to its values, inferred from them, or given by hand."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from mlwidgets.data.code import literal
from mlwidgets.models.param import Choice, Number, Param

#: Parameters that change how a model is computed, and not what it learns.
_PLUMBING = re.compile(
    r"(verbos|copy|compute_|store_|precompute|check_|n_jobs|n_?thread|silent|warm_start|memory"
    r"|cache_size|leaf_size|random_state|seed$|fit_path|oob_score|force_alpha|refit|dual|eps$"
    r"|max_n_alphas|alphas$|Cs$|alpha_per_target|max_subpopulation)"
)
_PLACEHOLDERS = ("deprecated", "warn")
_SHARES = re.compile(r"ratio$|fraction|quantile|sample|features|momentum|probability|^beta_|^xi")
#: How long or how finely to solve, which is seldom the first thing to try.
SOLVING = re.compile(r"tol|iter|solver|algorithm|intercept|^max_fun|^n_init|valid|early|restarts")


class Slider(Number):
    """A number whose limits are left to the estimator, which may also take None or a word."""

    def check(self, value: Any) -> Any:
        value = value.item() if isinstance(value, np.generic) else value
        in_range = is_number(value) and self.low <= value <= self.high
        return float(value) if in_range and not self.integer else value


class Suggestions(Choice):
    """Suggested values. Others pass unchanged: to scikit-learn, 1 and 1.0 can differ."""

    def check(self, value: Any) -> Any:
        return value.item() if isinstance(value, np.generic) else value


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def is_plain(value: Any) -> bool:
    """Return whether it is data, rather than an estimator, a function or another object."""
    if isinstance(value, list | tuple | dict):
        return all(map(is_plain, value.values() if isinstance(value, dict) else value))
    return value is None or isinstance(value, str | Real | np.bool_)


def slider(label: str, low: float, high: float, *, log: bool = True, **more: Any) -> Slider:
    """Build a slider: of integers if its ends are, else with them rounded to three digits."""
    integer = isinstance(low, Integral) and isinstance(high, Integral)
    if integer:
        high = max(high, low + 1)
    else:
        low, high = float(f"{low:.3g}"), float(f"{high:.3g}")
    return Slider(name="", label=label, low=low, high=high, integer=integer, log=log, **more)


def menu(label: str, options: Mapping[Any, str], **more: Any) -> Suggestions:
    return Suggestions(name="", label=label, options=tuple(options.items()), strict=False, **more)


def yes_or_no(label: str) -> Suggestions:
    return menu(label, {True: "yes", False: "no"})


def fitted_to(control: Param, value: Any) -> Param | None:
    """Open a control on ``value``, widened to hold it; None if it cannot show it."""
    if isinstance(value, str) and value in _PLACEHOLDERS:
        return None
    if isinstance(control, Choice):
        if value not in control.grid():
            control = replace(control, options=(*control.options, (value, _caption(value))))
        return replace(control, default=value)
    assert isinstance(control, Number)
    if value is None:
        return replace(control, default=None, special=(None, *filter(None, control.special)))
    if isinstance(value, str) and value in control.special:
        return replace(control, default=value)
    if not is_number(value) or (control.integer and (value < 0 or not isinstance(value, Integral))):
        return None
    low, high = min(control.low, value), max(control.high, value)
    return replace(control, default=value, low=low, high=high, log=control.log and low > 0)


def inferred(name: str, value: Any, documentation: str) -> Param | None:
    """Guess a control from a parameter's name, its value and its numpydoc entry."""
    label = _label(name)
    if _PLUMBING.match(name):
        return None
    if isinstance(value, bool):
        return yes_or_no(label)
    if isinstance(value, str):
        entry = re.search(rf"^\s*{re.escape(name)} ?: ?\{{([^}}]*)\}}", documentation, re.MULTILINE)
        words = re.findall(r"""['"]([^'"]+)['"]""", entry[1]) if entry else []
        options = {word: _caption(word) for word in words if not word.startswith("precomputed")}
        return menu(label, options) if len(options) > 1 else None
    if not is_number(value):
        return None
    if isinstance(value, Integral) and int(value) >= 0:
        return slider(label, min(int(value), 1), max(10, 5 * int(value)), log=int(value) >= 10)
    if value == 0 or (0 < value <= 1 and _SHARES.search(name)):
        return slider(label, 0.05 if value else 0.0, 0.95 if value else 1.0, log=False)
    if value < 0:
        return None if isinstance(value, Integral) else slider(label, 3 * value, -value, log=False)
    return slider(label, value / 100, value * 100)


def requested(name: str, spec: Any, value: Any, usual: Param | None) -> Param:
    """Build the control for one entry of ``params=``, in the wording of the ``usual`` one."""
    label = usual.label if usual else _label(name)
    if isinstance(spec, tuple) and len(spec) == 2 and all(isinstance(n, Real) for n in spec):
        if not (all(map(is_number, spec)) and spec[0] < spec[1]):
            raise ValueError(
                f"params[{literal(name)}] must be (low, high), finite and with low below high; "
                f"got {literal(spec)}. For separate values, use a list."
            )
        continuous = not usual.integer if isinstance(usual, Number) else isinstance(value, float)
        integer = all(isinstance(end, Integral) for end in spec) and not continuous
        low, high = map(int if integer else float, spec)
        control = replace(
            usual if isinstance(usual, Number) else slider(label, 0, 1),
            low=low,
            high=high,
            integer=integer,
            log=0 < 100 * low <= high,
            values=tuple(range(int(low), int(high) + 1)) if integer and high - low <= 30 else (),
        )
        # The sweep keeps to the range that was asked for, however the slider is widened.
        control = replace(control, values=tuple(control.grid()))
        if isinstance(value, str):
            control = replace(control, special=(value,))
        return fitted_to(control, value) or replace(control, default=value)
    if not isinstance(spec, list | tuple | range | np.ndarray):
        raise TypeError(
            f"params[{literal(name)}] must be a (low, high) pair or a list of values; "
            f"got {literal(spec)}."
        )
    values = spec.tolist() if isinstance(spec, np.ndarray) else list(spec)
    if not values:
        raise ValueError(f"params[{literal(name)}] is empty. List at least one value.")
    options = tuple((option, _caption(option)) for option in values)
    choice = Suggestions(name="", label=label, options=options, strict=False)
    return fitted_to(choice, value) or replace(choice, default=value)


def _label(name: str) -> str:
    words = re.sub("^n_", "number of ", name.rpartition("__")[2]).replace("_", " ").strip()
    return words[:1].upper() + words[1:]


def _caption(value: Any) -> str:
    if isinstance(value, str):
        return value.replace("_", " ")
    return "none" if value is None else f"{value:g}" if isinstance(value, float) else literal(value)
