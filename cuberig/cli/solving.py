"""Gather the options that say how to solve, and report what came of them."""

from collections.abc import Callable, Mapping

from cuberig.cli.terminal.output import Output
from cuberig.pipeline.solve import SolveResult, SolverOptions
from cuberig.solver.parsing.goals import read_goal


def solving_of(
    method: str | None,
    first: str | None = None,
    time_ms: int | None = None,
    max_moves: int | None = None,
    threads: int | None = None,
    goal: str | None = None,
) -> SolverOptions:
    target = None if goal is None else read_goal(goal)
    return SolverOptions(method, first, time_ms, max_moves, threads, target)


def report_best(
    output: Output,
    find: Callable[[], SolveResult],
    show: Callable[[SolveResult], Mapping[str, object]],
) -> None:
    """Report the best solution, even after a missed limit or Ctrl-C. `show` returns its fields."""
    solution = find()
    if solution.was_cancelled:
        output.note("Stopped. This is the best found so far.")
    fields = show(solution)
    if solution.limit_error:
        output.fail(solution.limit_error, fields=fields)
    else:
        output.record(**fields)
    output.cancel.check()
