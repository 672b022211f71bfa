"""A Griffe extension for the manual: a trait's help text becomes its docstring."""

from importlib import import_module

import griffe
from traitlets import TraitType


class TraitDocs(griffe.Extension):
    def on_class_members(self, *, cls, **_):
        if not cls.path.startswith("mlwidgets.widgets.") or not cls.parent.is_module:
            return
        for name, trait in vars(getattr(import_module(cls.module.path), cls.name)).items():
            if isinstance(trait, TraitType) and name in cls.members:
                member = cls.members[name]
                member.docstring = griffe.Docstring(trait.help, parent=member)
                member.value, member.labels = None, {"trait"}
