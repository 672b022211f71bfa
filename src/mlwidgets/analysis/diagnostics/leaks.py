"""Notes on features that give the target away."""

from collections.abc import Hashable, Iterator, Sequence

from mlwidgets.analysis.diagnostics.wording import both_scores
from mlwidgets.core.findings.leaks import Leaks, find_leaks
from mlwidgets.core.fit import Fit
from mlwidgets.core.study import Study
from mlwidgets.data.code import literal
from mlwidgets.data.headers import subject
from mlwidgets.data.naming import listed
from mlwidgets.data.notes import Note
from mlwidgets.runtime.cache import cached


def leak_notes(fit: Fit) -> Iterator[Note]:
    study = fit.study
    if not study.task.supervised:
        return
    target = literal(study.table.target)
    if left_out := study.leaks_left_out:
        named, them, s = _wording(left_out)
        features = [name for name in study.table.columns if name in (*study.features, *left_out)]
        text = f"{named} give{s} {target} away, and {'is' if s else 'are'} left out"
        scores, fix = both_scores(fit, f"Use {them}", {"features": features}, f"with {them}")
        yield Note("leak", text + scores, left_out[0], fix)

    found = _among_features(study)
    leaks = [name for name in study.features if name in (*found.certain, *found.suspected)]
    if leaks and (kept := [name for name in study.features if name not in leaks]):
        named, them, s = _wording(leaks)
        text = f"{named} seem{s} to give {target} away"
        scores, fix = both_scores(fit, f"Leave {them} out", {"features": kept}, f"without {them}")
        yield Note("leak", text + scores, leaks[0], fix, warning=True)


@cached
def _among_features(study: Study) -> Leaks:
    return find_leaks(study.table, study.features, study.found.rows, study.found.clocks)


def _wording(names: Sequence[Hashable]) -> tuple[str, str, str]:
    """The subject, the pronoun and the verb's ending."""
    return (subject(names[0]), "it", "s") if len(names) == 1 else (listed(names, 3), "them", "")
