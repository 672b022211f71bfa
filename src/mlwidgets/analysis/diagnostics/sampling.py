"""Notes on the sample that stands for a partitioned table."""

from collections.abc import Iterator

from mlwidgets.core.study import Study
from mlwidgets.data.code import literal
from mlwidgets.data.naming import listed
from mlwidgets.data.notes import Fix, Note


def sample_notes(study: Study) -> Iterator[Note]:
    table = study.findings.table
    if (sample := table.source.sample) is None or sample.is_whole:
        return
    text = f"These are {len(table.data):,} of {sample.total:,} rows, drawn from every partition"
    if sample.groups is not None:
        text += f", with all the rows of each {literal(sample.groups)} that was drawn"
    elif (name := study.split.strategy.group_column) is not None:
        text += f" one by one, so each {literal(name)} has only some of its rows"
    yield Note("sample", f"{text}. The learning curve says whether more would help.")
    if not sample.weight:
        return
    label = min(sample.rare_counts, key=sample.rare_counts.__getitem__)
    count, drawn = sample.rare_counts[label], int((table.data[table.target] == label).sum())
    text = (
        f"More than their share of {listed(sample.rare_counts, 3)} were drawn: {literal(label)} "
        f"has {drawn:,} of its {count:,} rows here"
    )
    times = drawn / len(table.data) * sample.total / count
    text += f", and is {times:.3g} times as common as in the whole table."
    if study.weight_column == sample.weight:
        yield Note("oversampled", f"{text} The weights make up for that.", table.target)
    else:
        text += " Probabilities and precision overstate it."
        fix = Fix("Make up for it", {"sample_weight": None}) if study.weights is None else None
        yield Note("oversampled", text, table.target, fix, warning=True)
