"""The notebook around a widget: its cells, variables and saved outputs."""
