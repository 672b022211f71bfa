"""A trait whose value lives in the explorer's session."""

from typing import Any

from traitlets import TraitType

from mlwidgets.analysis.settings import setting


class Setting(TraitType[Any, Any]):
    """Reads from the current fit, and writes through ``set_params``, so there is one copy of it."""

    def __init__(self, help: str) -> None:
        super().__init__(allow_none=True, help=help)
        self.__doc__ = help

    def get(self, obj: Any, cls: Any = None) -> Any:
        return setting(obj._session.fit, str(self.name))

    def set(self, obj: Any, value: Any) -> None:
        obj.set_params(**{str(self.name): value})
