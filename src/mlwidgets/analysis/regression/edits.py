"""What-if changes to the rows that were made on the page, and their undoing."""

from dataclasses import dataclass
from typing import Any

from mlwidgets.core.options import Options


@dataclass(frozen=True, eq=False)
class Edit:
    before: Options
    after: Options

    def undoing(self, now: Options) -> dict[str, Any]:
        """The settings that take back this edit, and nothing that was set since from Python."""
        before, after = set(self.before.excluded), set(self.after.excluded)
        old, new, cells = _cells(self.before), _cells(self.after), _cells(now)
        for cell in old | new:
            if old.get(cell) != new.get(cell) == cells.get(cell):
                cells[cell] = old.get(cell)
        moved: dict[int, dict[Any, float]] = {}
        for (row, name), value in cells.items():
            if value is not None:
                moved.setdefault(row, {})[name] = value
        excluded = set(now.excluded) - (after - before) | (before - after)
        return {"moved": moved, "excluded": sorted(excluded)}


def _cells(options: Options) -> dict[tuple[int, Any], float | None]:
    return {(row, n): value for row, cells in options.moved.items() for n, value in cells.items()}
