"""Other names for a problem's encoded rows."""

from mlwidgets.models.problem import Encoded, Problem

Matrices = Encoded
fold_matrices = Problem.encoded
matrices = Problem.encode_rows
