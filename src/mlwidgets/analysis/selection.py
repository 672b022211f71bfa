"""The rows that the user has picked out."""

from dataclasses import dataclass, field

import numpy as np

from mlwidgets.core.fit import Fit

NO_ROWS = np.empty(0, dtype=int)


@dataclass(frozen=True, eq=False)
class Selection:
    """Rows by position, or a cell of the confusion matrix, whose rows follow the fit."""

    positions: np.ndarray = field(default_factory=NO_ROWS.copy)
    cell: tuple[str, ...] = ()  #: The true class and the predicted one, as text.

    def rows(self, fit: Fit) -> np.ndarray:
        if not self.cell:
            return self.positions
        problem, held_out = fit.study.problem, fit.held_out
        true, guess = (problem.classes.astype(str) == label for label in self.cell)
        return np.sort(held_out.rows[true[problem.y[held_out.rows]] & guess[held_out.predicted]])
