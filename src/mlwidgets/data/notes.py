"""What was done to the data, and what looks wrong."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any
from zlib import crc32

from mlwidgets.data.code import literal


@dataclass(frozen=True)
class Fix:
    """One click that answers a note.

    ``changes`` are keywords of ``set_params``. The key ``"model"`` switches the algorithm.
    ``score`` is the cross-validated metric that they give, where that was measured.
    """

    label: str
    changes: Mapping[str, Any]
    score: float | None = None

    @property
    def key(self) -> str:
        """The same for the same changes, whatever the words around them."""
        return f"{crc32(literal(dict(self.changes)).encode(errors='replace')):08x}"


@dataclass(frozen=True)
class Question:
    """A doubt that only the user can settle. The note's ``fix`` is one answer.

    ``confirm`` is the other, which keeps the score as it is. ``score`` is the cross-validated
    metric under the fix, and ``otherwise`` says what that is the score of, as "without futime".
    """

    confirm: Fix
    score: float
    otherwise: str


@dataclass(frozen=True, repr=False)
class Note:
    """One plain sentence about the data or the model.

    ``warning`` is true when something looks wrong, and false for a record of what was done.
    """

    kind: str
    text: str
    column: Hashable | None = None
    fix: Fix | None = None
    warning: bool = False
    question: Question | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "warning", bool(self.warning))  # NumPy's own would not do.

    @property
    def answers(self) -> list[Fix]:
        """Its buttons: for a question, the one that keeps the score and then the fix."""
        return [fix for fix in (self.question and self.question.confirm, self.fix) if fix]

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Note({self.text!r})"
