"""A trait whose value lives in a widget's state."""

from typing import Any

from traitlets import TraitType


class Setting(TraitType):
    """Reads from the state, and writes through ``set_params``, so there is one copy of it."""

    def __init__(self, help: str) -> None:
        super().__init__(allow_none=True, help=help)
        self.__doc__ = help

    def get(self, obj: Any, cls: Any = None) -> Any:
        return obj._setting(str(self.name))

    def set(self, obj: Any, value: Any) -> None:
        obj.set_params(**{str(self.name): value})
