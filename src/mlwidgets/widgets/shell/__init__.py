"""The life cycle, panels and actions that every widget shares."""
