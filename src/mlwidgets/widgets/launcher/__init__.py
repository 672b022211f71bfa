"""The form that `%mlw` opens."""
