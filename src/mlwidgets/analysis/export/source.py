"""What a script or a call names the user's table."""

import ast
import io
import tokenize
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise

from mlwidgets.data.code import free_names

#: The variables that a script assigns.
WORKING_NAMES = frozenset(
    {"data", "X", "y", "rows", "held_out", "train", "test", "kept", "repeated", "sample"}
    | {"labels", "names", "clusters", "groups", "times", "later", "unseen", "test_rows"}
    | {"predict", "model", "name", "merged", "table", "present", "rng", "known", "weights"}
    | {"history", "panel", "training", "tested", "spread", "actual", "widths", "scored", "forecast"}
    | {"exposure"}
)


@dataclass(frozen=True)
class Source:
    """Python expressions for the table, and for a target that was passed apart."""

    table: str = "df"
    labels: str = "y"
    imports: tuple[str, ...] = ()  #: The lines that the expressions need.
    taken: frozenset[str] = frozenset()  #: Working names under which the user keeps a table.
    test: str = "test_df"  #: A second table.
    groups: str = "groups"  #: An array of them.
    weights: str = "sample_weight"  #: Likewise.
    private: bool = False  #: Whether a target that was passed apart must not be written out.
    #: The expressions that only stand for something that the user must put there.
    placeholders: frozenset[str] = frozenset()

    def remarks(self, used: Iterable[str]) -> list[str]:
        """Return a comment for each placeholder among these expressions, on what to put there."""
        meanings = {
            self.table: "the table that the explorer was opened on, as it was then",
            self.labels: "the target that was passed to the explorer",
            self.test: "the table that was passed as test",
            self.groups: "the array that was passed as groups",
        }
        names = (name for name in meanings if name in self.placeholders and name in used)
        return [f"# Set {name} to {meanings[name]}." for name in names]

    def of(self, table: str) -> "Source":
        try:
            used = names_in(table)
        except (SyntaxError, TypeError):
            raise ValueError(
                f'data must be the name of your DataFrame, such as "df"; got '
                f"{type(table).__name__} {str(table)[:40]!r}."
            ) from None
        imports = ("import mlwidgets as mlw",) * ("mlw" in used)
        return replace(self, table=table, imports=imports, placeholders=self.placeholders - {table})

    def filled(self, script: str) -> str:
        """Put in the expressions for ``TABLE`` and ``LABELS``, and assign none of their names."""
        given = {"TABLE": self.table, "LABELS": self.labels}
        given |= {"TEST_TABLE": self.test, "GROUPS": self.groups, "WEIGHTS": self.weights}
        tokens = list(tokenize.generate_tokens(io.StringIO(script).readline))
        given = {token.string: given[token.string] for token in tokens if token.string in given}
        taken = self.taken.union(*map(names_in, given.values()))
        for name in taken & WORKING_NAMES:
            given[name] = next(n for n in (name + "_" * i for i in range(1, 99)) if n not in taken)
        lines = script.split("\n")
        for before, token in reversed(list(pairwise(tokens[:1] + tokens))):
            (line, start), end = token.start, token.end[1]
            keyword = token.line[end : end + 1] == "="
            if token.string in given and before.string != "." and not keyword:
                text = lines[line - 1]
                lines[line - 1] = text[:start] + given[token.string] + text[end:]
        imports = (line for line in self.imports if line not in lines)
        return "\n".join([*self.remarks([*given.values()]), *imports, *lines])


def names_in(expression: str) -> set[str]:
    """Return the variables that an expression reads."""
    return free_names(ast.parse(expression, mode="eval"))


def operand(expression: str) -> str:
    """Return the expression in a form that a script can call a method on."""
    tight = ast.Name | ast.Attribute | ast.Call | ast.Subscript | ast.Constant | ast.List
    is_tight = isinstance(ast.parse(expression, mode="eval").body, tight)
    return expression if is_tight else f"({expression})"
