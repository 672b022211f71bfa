"""A formula as a query. sqlglot writes its names, texts and casts; the arithmetic is standard."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import sqlglot
from sqlglot import exp
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers

from mlwidgets.analysis.formula.description import Axis, Formula, Knots, Levels, Line, Term
from mlwidgets.analysis.formula.fields import Field
from mlwidgets.data.code import literal
from mlwidgets.data.naming import suggestion
from mlwidgets.data.parsing.dates import YEAR

#: With the word that leaves a column out of ``*``. Without one, working values are written out.
DROPPING = dict.fromkeys(("duckdb", "snowflake", "redshift"), "EXCLUDE")
DROPPING |= dict.fromkeys(("bigquery", "databricks", "clickhouse"), "EXCEPT")
USUAL_SECONDS = "DATEDIFF(CAST(x AS TIMESTAMP), CAST('2000-01-01' AS TIMESTAMP), SECOND)"
#: The seconds since 2000, where sqlglot's translation of the usual way loses some.
SECONDS = {
    "sqlite": "ROUND((JULIANDAY(x) - 2451544.5) * 86400)",
    "mysql": "TIMESTAMPDIFF(SECOND, '2000-01-01', x)",
}
STEPS = CLEANED, PLACED, SUMMED = "mlw_cleaned", "mlw_placed", "mlw_summed"
LONGEST_SUM = 100  #: Databases limit the depth of an expression.
LARGEST_EXPONENT = 700
BREAK = "\0"  #: Stands for a new line, so that indenting leaves those in the user's texts alone.
_TABLE = re.compile(r'(?:^|\.)(?:"((?:[^"]|"")+)"|`([^`]+)`|([^.]+))')


def to_sql(formula: Formula, table: str, dialect: str) -> str:
    known = sorted(each.value for each in sqlglot.Dialects if each.value)
    if dialect not in known:
        raise ValueError(f"There is no dialect {literal(dialect)}. {suggestion(dialect, known)}")
    if not isinstance(table, str) or not table.strip(" ."):
        raise TypeError(f'table must be a name, such as "sales.orders"; got {literal(table)}.')
    return _Query(formula, dialect).select(table)


class _Query:
    def __init__(self, formula: Formula, dialect: str) -> None:
        self.formula, self.dialect = formula, dialect
        self.greatest, self.least = ("MAX", "MIN") if dialect == "sqlite" else ("GREATEST", "LEAST")
        self._working: dict[str, dict[str, str]] = {step: {} for step in STEPS}

    def select(self, table: str) -> str:
        formula = self.formula
        added = self._of_tree() if formula.leaves else self._of_sums()
        if formula.exposure:
            added["predicted"] += f" * {self._value(formula.exposure)}"
        source, steps = self._table(table), []
        for step, named in self._working.items():
            if named:
                select = _select("t.*", {name: value for value, name in named.items()}, source)
                steps.append(f"{step} AS ({_indented(select)}{BREAK})")
                source = step
        working = ", ".join(name for named in self._working.values() for name in named.values())
        star = f"t.* {DROPPING[self.dialect]} ({working})" if working else "t.*"
        added = {self._name(formula.output(name)): value for name, value in added.items()}
        query = f"WITH {', '.join(steps)}{BREAK}" * bool(steps) + _select(star, added, source)
        return query.replace(BREAK, "\n") + "\n"

    def _of_sums(self) -> dict[str, str]:
        formula, sums = self.formula, []
        for output, start in enumerate(formula.intercept):
            parts = (self._lookup(term.axes, term.amounts[..., output]) for term in formula.terms)
            sums.append(f"({_indented(_sum([_number(start), *parts], BREAK))}{BREAK})")
        if not formula.labels:
            return {"predicted": formula.restored(sums[0], self.greatest, _number)}
        sums = [self._named(SUMMED, "sum", each) for each in sums]
        labels, highest = list(map(self._constant, formula.labels)), sums[0]
        if formula.is_binary:
            probability = f"1 / (1 + {self._exp(f'-{highest}')})"
            (sign, cut), is_odds = formula.cut, formula.has_probability
            passes = f"{probability if is_odds else highest} {sign} {_number(cut)}"
            added = {"predicted": _case([(passes, labels[1])], labels[0])}
        else:
            highest = f"{self.greatest}({', '.join(sums)})" if len(sums) > 1 else highest
            probability = f"{self._exp(highest)} / ({_sum(list(map(self._exp, sums)))})"
            named = {"predicted": labels, "cluster": list(map(self._constant, formula.clusters))}
            added = {
                name: _case(zip(sums[:-1], each, strict=False), each[-1], highest)
                for name, each in named.items()
                if each
            }
        return added | ({"probability": probability} if formula.has_probability else {})

    def _of_tree(self) -> dict[str, str]:
        leaves = self.formula.leaves
        rules = [" AND ".join(self._test(*each) for each in leaf.conditions) for leaf in leaves]
        write = self._constant if self.formula.labels else partial(_number, as_float=True)
        columns = {"predicted": [write(leaf.predicted) for leaf in leaves]}
        if self.formula.has_probability:
            columns["probability"] = [_number(leaf.probability, True) for leaf in leaves]
        return {n: _case(zip(rules[:-1], v, strict=False), v[-1]) for n, v in columns.items()}

    def _test(self, term: Term, sign: str, limit: float) -> str:
        return f"{self._lookup(term.axes, term.amounts[..., 0])} {sign} {_number(limit)}"

    def _lookup(self, axes: tuple[Axis, ...], amounts: np.ndarray) -> str:
        """Write what a table gives a row."""
        if not axes or not amounts.any():
            return _number(amounts.flat[0])
        axis, rest = axes[0], axes[1:]
        x = self._place(axis)
        if isinstance(axis, Line):
            x = _less(f"COALESCE({x}, {_number(axis.gap)})", axis.centre)
            return f"{self._lookup(rest, amounts[0])} * {x}".removeprefix("1 * ")
        assert isinstance(axis, Knots | Levels)
        cells, points = [self._lookup(rest, each) for each in amounts], axis.points
        if isinstance(axis, Levels):
            return self._by_level(axis, x, cells)
        branches = [(f"{x} IS NULL", cells[-1]), (f"{x} <= {_number(points[0])}", cells[0])]
        for left, (low, high) in enumerate(pairwise(points)):
            slope = self._lookup(rest, (amounts[left + 1] - amounts[left]) / (high - low))
            line = [cells[left], f"{slope} * {_less(x, low)}"]
            branches.append((f"{x} < {_number(high)}", _sum(line)))
        return _case(branches, cells[-2])

    def _by_level(self, axis: Levels, x: str, cells: list[str]) -> str:
        """Write a branch for each amount that differs from that of an unseen level."""
        keys = defaultdict(list)
        if spellings := axis.field.spellings:
            for text, place in spellings.items():
                keys[cells[place]].append(self._constant(text))
        else:
            for point, cell in zip(axis.points, cells, strict=False):
                keys[cell].append(_number(point))
        branches = [(f"{x} IS NULL", cells[-2])] * (not spellings)
        branches += [(_among(x, each), cell) for cell, each in keys.items()]
        return _case([branch for branch in branches if branch[1] != cells[-1]], cells[-1])

    def _place(self, axis: Axis) -> str:
        x = self._value(axis.field)
        return self._named(PLACED, axis.title, axis.position(x, "FLOOR")) if axis.cycle else x

    def _value(self, field: Field) -> str:
        """Write a column as its number, with NULL for a gap, or as the text to look up."""
        cell = f"t.{self._name(field.header)}"
        text = self._translated("CAST(x AS TEXT)", cell)
        if field.spellings:
            text = f"TRIM({text})" if field.trims else text
            key = f"COALESCE({f'LOWER({text})' if field.lowers else text}, '')"
            return self._named(CLEANED, field.header, key)
        x = self._translated("CAST(x AS DOUBLE)", cell)
        if field.is_date:
            seconds = self._translated(SECONDS.get(self.dialect, USUAL_SECONDS), cell)
            x = f"(2000 + {seconds} / 86400e0 / {YEAR}e0)"
        codes = [_number(code) for code in field.gap_codes if np.isfinite(code)]
        gaps = [_among(f"LOWER(TRIM({text}))", list(map(self._constant, field.gap_texts)))]
        gaps += [_among(x, codes), f"ABS({x}) > 1e308" * (np.inf in np.abs(field.gap_codes))]
        return self._named(CLEANED, field.header, _case([(g, "NULL") for g in gaps if g], x))

    def _named(self, step: str, words: str, value: str) -> str:
        """Return a working column that holds the value, or the value if none could be dropped."""
        if self.dialect not in DROPPING:
            return value
        slug = re.sub("[^a-z0-9]+", "_", words.lower())[:30].strip("_")
        count = sum(map(len, self._working.values()))
        return self._working[step].setdefault(value, f"mlw_{slug}_{count + 1}")

    def _exp(self, x: str) -> str:
        return f"EXP({self.least}({self.greatest}({x}, -{LARGEST_EXPONENT}), {LARGEST_EXPONENT}))"

    def _translated(self, template: str, x: str) -> str:
        own = self.dialect if template in SECONDS.values() else None
        return re.sub(r"\bx\b", lambda _: x, sqlglot.transpile(template, own, self.dialect)[0])

    def _name(self, name: str) -> str:
        return exp.to_identifier(name, quoted=True).sql(self.dialect)

    def _table(self, name: str) -> str:
        """Quote each part of a name. A plain one is first put in the database's own case."""
        parts = []
        for quoted, ticked, plain in _TABLE.findall(name.strip()):
            part = exp.to_identifier(quoted.replace('""', '"') or ticked or plain)
            if plain and self.dialect != "bigquery":
                part = normalize_identifiers(part, self.dialect)
            parts.append(self._name(part.name))
        return ".".join(parts)

    def _constant(self, value: Any) -> str:
        national = self.dialect == "tsql" and isinstance(value, str) and not value.isascii()
        return (exp.National(this=value) if national else exp.convert(value)).sql(self.dialect)


def _number(value: float, as_float: bool = False) -> str:
    """Write a number. Many digits get an exponent, or a database would take them as a decimal."""
    text = repr(float(value) + 0.0).removesuffix(".0")
    return text if "e" in text or (len(text) <= 6 and not as_float) else f"{text}e0"


def _sum(parts: list[str], space: str = " ") -> str:
    if len(parts) > LONGEST_SUM:
        starts = range(0, len(parts), LONGEST_SUM)
        return _sum([f"({_sum(parts[at : at + LONGEST_SUM], space)})" for at in starts], space)
    signed = (f"- {part[1:]}" if part.startswith("-") else f"+ {part}" for part in parts[1:])
    return space.join([parts[0], *signed])


def _less(x: str, amount: float) -> str:
    return f"({_sum([x, _number(-amount)])})" if amount else x


def _among(x: str, values: list[str]) -> str:
    return f"{x} IN ({', '.join(values)})" if values[1:] else "".join(f"{x} = {v}" for v in values)


def _case(branches: Iterable[tuple[str, str]], otherwise: str, subject: str = "") -> str:
    lines = [*(f"WHEN {when} THEN {then}" for when, then in branches), f"ELSE {otherwise}"]
    if len(lines) == 1:
        return otherwise
    start = f"CASE {subject}".strip()
    flat = " ".join([start, *lines, "END"])
    return flat if len(flat) <= 100 else f"{start}{_indented(BREAK.join(lines))}{BREAK}END"


def _select(star: str, columns: dict[str, str], source: str) -> str:
    lines = [star, *(f"{value} AS {name}" for name, value in columns.items())]
    return f"SELECT{_indented(f',{BREAK}'.join(lines))}{BREAK}FROM {source} t"


def _indented(lines: str) -> str:
    return (BREAK + lines).replace(BREAK, BREAK + "  ")
