"""What the controls in the rail and the Columns drawer do."""

from typing import Any

from mlwidgets.analysis.settings import setting
from mlwidgets.models.param import Number
from mlwidgets.views.drawers import KINDS
from mlwidgets.views.rail import controlled
from mlwidgets.views.toolkit.inputs import read_number
from mlwidgets.widgets.session import NO_ROWS, Session


class Controls:
    """Each ``on_`` method answers the action of that name, given its argument and value."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def on_set(self, name: str, value: Any) -> None:
        param = controlled(self._session.fit)[name]
        assert isinstance(param, Number)
        special = {str(word).lower(): word for word in param.special}
        if (text := str(value).strip().lower()) in special:
            return self._session.change({name: special[text]})
        number = read_number(value, param.label or name)
        self._session.change({name: int(number) if param.integer and number % 1 == 0 else number})

    def on_special(self, arg: tuple[str, int], _: Any) -> None:
        param = controlled(self._session.fit)[arg[0]]
        assert isinstance(param, Number)
        self._session.change({arg[0]: param.special[arg[1]]})

    def on_choose(self, name: str, position: Any) -> None:
        self._session.change({name: controlled(self._session.fit)[name].grid()[int(position)]})

    def on_pick(self, arg: tuple[str, int], _: Any) -> None:
        self.on_choose(*arg)

    def on_test_percent(self, _: Any, value: Any) -> None:
        percent = read_number(str(value).rstrip("% "), "Test rows")
        if not 0 <= percent < 100:
            raise ValueError(f"Test rows takes a percentage from 0 to 99; got {percent:g}.")
        self._session.change({"test": round(percent / 100, 6)})

    def on_feature(self, position: int, used: bool) -> None:
        study = self._session.fit.study
        names = list(study.table.columns)
        chosen = set(study.features) - {names[position]} | ({names[position]} if used else set())
        self._session.change({"features": [name for name in names if name in chosen]})

    def on_role(self, position: int, value: Any) -> None:
        self.on_feature(position, bool(int(value)))

    def on_kind(self, position: int, value: Any) -> None:
        fit = self._session.fit
        name = list(fit.study.table.columns)[position]
        self._session.change({"types": setting(fit, "types") | {name: KINDS[int(value)]}})

    def on_clear_selection(self, *_: Any) -> None:
        self._session.select(NO_ROWS)
