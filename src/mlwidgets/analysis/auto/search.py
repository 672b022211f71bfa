"""Try a portfolio on a few folds, drop the losers, and average the rest where that helps."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mlwidgets.analysis.auto.ensemble import EnsembleSelector
from mlwidgets.analysis.auto.fold_result import FoldResult, fit_fold
from mlwidgets.analysis.auto.plan import SearchPlan, plan_of
from mlwidgets.core.fit import Fit
from mlwidgets.core.study import Study
from mlwidgets.models.algorithm import Algorithm
from mlwidgets.models.auto.average import Average
from mlwidgets.models.auto.member import Member
from mlwidgets.models.auto.portfolio import Candidate, Portfolio
from mlwidgets.models.auto.stand_in import StandIn
from mlwidgets.models.problem import Problem
from mlwidgets.runtime.executor import Executor
from mlwidgets.runtime.progress import watcher, watching

CLOSE = 1.05  #: The best of a family goes on if its loss is within this factor of the least.
ROUNDS = 4


@dataclass(frozen=True, eq=False)
class Entry:
    """A candidate at its best value."""

    candidate: Candidate
    value: Any
    member: Member
    outputs: np.ndarray
    loss: float


@dataclass(frozen=True, eq=False)
class Search:
    winner: Algorithm
    tried: tuple[Member, ...]  #: Best first.


def is_pending(fit: Fit) -> bool:
    return isinstance(fit.algorithm, StandIn)


def settled(fit: Fit) -> Fit:
    """Return the fit of the search's winner, if it is waiting for one."""
    if not is_pending(fit):
        return fit
    return replace(fit, algorithm=search(fit.study, fit.executor).winner)


def finished(fit: Fit) -> Fit:
    """Return the fit, or raise if its search has not ended."""
    if is_pending(fit):
        raise ValueError("The search has not ended. Try again once it has a winner.")
    return fit


def search(study: Study, executor: Executor) -> Search:
    return study.cache.get(("search", study.key), lambda: _search(study, executor))


def _search(study: Study, executor: Executor) -> Search:
    plan, portfolio = plan_of(study), Portfolio(study.problem)
    selector = EnsembleSelector(
        plan.problem,
        plan.rows(plan.screening_folds),
        portfolio.weighs_classes,
        portfolio.logs_target,
    )
    entries: list[Entry] = []

    def run(number: int, candidates: Iterable[Candidate]) -> None:
        with _round(number):
            tuned, errors = _screen(plan, selector, list(candidates), executor)
        entries[:] = sorted([*entries, *tuned], key=lambda entry: entry.loss)
        if not entries:
            raise ValueError(f"No model of the search could be fitted. {errors[0]}")

    def best(family: str) -> Candidate:
        ranked = (*(entry.candidate for entry in entries), *portfolio.first())
        return next(candidate for candidate in ranked if candidate.family == family)

    run(0, portfolio.first())
    curved = entries[0].candidate.family == "boosting"
    run(1, portfolio.second(best("linear"), best("boosting"), deeper=curved))
    finalists = _finalists(selector, entries)
    if any(entry.candidate is best("boosting") for entry in finalists):
        run(2, portfolio.third(best("boosting")))
        finalists = _finalists(selector, entries)
    with _round(3):
        weights = _final_weights(
            plan, replace(selector, rows=plan.rows(plan.final_folds)), finalists, executor
        )
    members = {entry: _for_all_rows(entry, plan.problem.share) for entry in entries}
    chosen = {members[entry]: weight for entry, weight in weights.items()}
    winner = Average(chosen, study.key) if len(chosen) > 1 else next(iter(chosen))
    winner.searched = _summary(plan, entries)
    return Search(winner, tuple(members.values()))


def _summary(plan: SearchPlan, ranked: list[Entry]) -> str:
    titles = dict.fromkeys(e.member.title[0].lower() + e.member.title[1:] for e in ranked)
    sample = f" on {len(plan.problem.train):,} sampled rows" * (plan.problem.share < 1)
    return f"The search tried{sample}, from best to worst: {'; '.join(titles)}."


@contextmanager
def _round(number: int) -> Iterator[None]:
    """Report a round's progress as its part of one bar."""
    outer = watcher()
    with watching(replace(outer, progress=lambda done: outer.progress((number + done) / ROUNDS))):
        yield


def _screen(
    plan: SearchPlan, selector: EnsembleSelector, candidates: list[Candidate], executor: Executor
) -> tuple[list[Entry], list[str]]:
    items = [(candidate, fold) for candidate in candidates for fold in plan.screening_folds]
    results = dict(zip(items, executor.all(fit_fold, plan.problem, items), strict=True))
    entries, errors = [], []
    for candidate in candidates:
        by_fold = [results[candidate, fold] for fold in plan.screening_folds]
        if failed := [str(each) for each in by_fold if not isinstance(each, FoldResult)]:
            errors += failed
            continue
        outputs = np.concatenate([each.outputs for each in by_fold], axis=1)
        losses = selector.loss(outputs)
        place = int(losses.argmin())
        member = candidate.member(value := candidate.grid[place])
        for fold, each in zip(plan.screening_folds, by_fold, strict=True):
            if place < each.exact:
                member.on_fold(plan.problem.as_fitted, fold, each.outputs[place])
        entries.append(Entry(candidate, value, member, outputs[place].copy(), float(losses[place])))
    return entries, errors


def _finalists(selector: EnsembleSelector, ranked: list[Entry]) -> list[Entry]:
    """Return those that earn a place in an average, and each family's best if it is close."""
    names = [entry.member.title for entry in ranked]
    ranked = [ranked[names.index(name)] for name in dict.fromkeys(names)]  # one of each kind
    weights = selector.weights([entry.outputs for entry in ranked])
    leaders = {entry.candidate.family: entry for entry in reversed(ranked)}.values()
    return [
        entry
        for entry, weight in zip(ranked, weights, strict=True)
        if weight or (entry in leaders and entry.loss <= CLOSE * ranked[0].loss)
    ]


def _final_weights(
    plan: SearchPlan,
    selector: EnsembleSelector,
    finalists: list[Entry],
    executor: Executor,
) -> dict[Entry, float]:
    if len(finalists) == 1:
        return {finalists[0]: 1}
    problem = plan.problem.as_fitted
    items = [(entry.member, fold) for entry in finalists for fold in plan.final_folds]
    outputs = {item: problem.cache.peek(item) for item in items}
    missing = [item for item in items if outputs[item] is None]
    for item, result in zip(
        missing, executor.all(_final_outputs, plan.problem, missing), strict=True
    ):
        outputs[item] = None if result is None else item[0].on_fold(problem, item[1], result)
    folds = {
        entry: [outputs[entry.member, fold] for fold in plan.final_folds] for entry in finalists
    }
    whole = {e: np.concatenate(f) for e, f in folds.items() if all(o is not None for o in f)}
    if not whole:  # Scoring it says why.
        return {finalists[0]: 1}
    weights = selector.weights(list(whole.values())).tolist()
    return {entry: weight for entry, weight in zip(whole, weights, strict=True) if weight}


def _final_outputs(problem: Problem, item: tuple[Member, int]) -> np.ndarray | None:
    try:
        return item[0].on_fold(problem.as_fitted, item[1])
    except ValueError:
        return None


def _for_all_rows(entry: Entry, share: float) -> Member:
    """Return the member for the whole table, which bears more trees than a sample."""
    if share == 1 or entry.candidate.family != "boosting":
        return entry.member
    return entry.candidate.member(round(entry.value * min(share**-0.25, 2)))
