"""Run the two-phase search on several threads, within limits on time and length."""

import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np

from cuberig.common.cancel import Cancelled, CancelToken
from cuberig.common.progress import Listener
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import FACES
from cuberig.solver.model.moves import Moves
from cuberig.solver.model.validation import validate
from cuberig.solver.problem import Answer, Limits, Problem, RigGraph
from cuberig.solver.twophase.cost_model import CostModel, build_cost_model, turn_count_model
from cuberig.solver.twophase.move_costs import IMPOSSIBLE
from cuberig.solver.twophase.nodes import SHARED_STATE, Workspace
from cuberig.solver.twophase.phase1 import ida_iteration, root_nodes
from cuberig.solver.twophase.symmetry import VARIANTS, variants_of
from cuberig.solver.twophase.table_cache import ready_tables
from cuberig.solver.twophase.tables import Tables

# Windows hears Ctrl-C only between waits.
_POLL_SECONDS = 0.05
# Benchmarks on a busy machine put the CPU's clock here.
clock = time.perf_counter


class Search:
    """Looks for ever cheaper solutions to a legal cube. `best` may be read however `run` ends.

    It stops early at a cost of `target`, or on running out of cheaper solutions. Whatever the
    limits, it finds some solution, and misses none that costs up to `exhaustive_to`. The search's
    prices are estimates, so each thread keeps its cheapest few `top_k` to be priced in full.
    """

    def __init__(
        self,
        tables: Tables,
        model: CostModel,
        cube: Cube,
        threads: int,
        target: int = 0,
        exhaustive_to: int = -1,
        to_beat: Moves | None = None,
        max_turns: int | None = None,
        top_k: int = 1,
    ) -> None:
        self._tables, self._tariff, self._to_beat = tables, model, to_beat
        self._exhaustive_to = exhaustive_to
        self._roots = root_nodes(tables, variants_of(cube))
        best = IMPOSSIBLE if to_beat is None else model.cost_of(to_beat)
        longest = IMPOSSIBLE if max_turns is None else min(max_turns, IMPOSSIBLE)
        self._shared = np.array([(best, target, longest, threads, False)], SHARED_STATE)
        self._workspaces = [Workspace.allocate(top_k) for _ in range(threads)]

    @property
    def best(self) -> Moves | None:
        solutions: list[Moves] = [
            VARIANTS[result["variant"]].solution(result["turns"][: result["length"]])
            for work in self._workspaces
            for result in work.top_k
            if result["cost"] < IMPOSSIBLE
        ]
        if self._to_beat is not None:
            solutions.append(self._to_beat)
        if len(solutions) == 1:
            return solutions[0]
        return min(solutions, key=self._tariff.cost_of, default=None)

    @property
    def nodes(self) -> int:
        """A measure of the work done."""
        return sum(int(work.expanded.sum()) for work in self._workspaces)

    def run(self, time_budget: Callable[[int], float], cancel: CancelToken) -> None:
        """`time_budget` gives the seconds to search for in all, from the least cost so far."""
        began, shared = clock(), self._shared[0]

        def timeout() -> float:
            left = began + time_budget(int(shared["best"])) - clock()
            if left <= 0:
                shared["target"] = IMPOSSIBLE - 1
            return left if 0 < left < _POLL_SECONDS else _POLL_SECONDS

        pool = ThreadPoolExecutor(len(self._workspaces))
        try:
            timeout()
            futures = [pool.submit(self._work, thread) for thread in range(len(self._workspaces))]
            while wait(futures, timeout()).not_done:
                cancel.check()
        finally:
            shared["stopped"] = True
            pool.shutdown()
        for future in futures:
            future.result()

    def compile(self) -> None:
        """Have the kernels compiled or loaded on this thread, where Ctrl-C is heard."""
        self._shared["stopped"] = True
        self._work(0)

    def _work(self, thread: int) -> None:
        work, bound_step, cost_tables = (
            self._workspaces[thread],
            self._tariff.bound_step,
            self._tariff.views,
        )
        distances = self._roots["distance"].tolist()
        root_bounds = [int(costs.h1[d]) for costs, d in zip(cost_tables, distances, strict=True)]
        # One view is enough to miss nothing, and the furthest has the fewest nodes to visit.
        furthest = distances.index(max(distances))
        bound, shared, improving = min(root_bounds), self._shared[0], True
        while bound < shared["best"] and (improving or bound <= self._exhaustive_to):
            for variant, costs in enumerate(cost_tables):
                exhaustive = variant == furthest and bound <= self._exhaustive_to
                if root_bounds[variant] <= bound and (improving or exhaustive):
                    improving &= ida_iteration(
                        self._tables,
                        costs,
                        self._roots[variant],
                        bound - bound_step,
                        bound,
                        exhaustive,
                        thread,
                        work,
                        self._shared,
                    )
            bound += bound_step


# A cube this near to solved gets a shortest solution, whatever the limits.
SHORTEST_WITHIN = 10
DEFAULT_SECONDS = 0.1
DEFAULT_THREADS = 8
# How long to look for a solution within `max_moves`, when no time is given.
TIMEOUT_SECONDS = 30.0
# Thinking 1% longer saves a rig about this share of 1% of its turning. So the sum of the two is
# least when the thinking has taken this share of the turning.
SEARCH_TIME_RATIO = 0.015
_TOP_K = 8


def prepare(listener: Listener) -> Tables:
    return ready_tables(listener, compile_search)


def solve(problem: Problem, listener: Listener) -> Answer:
    tables = prepare(listener)
    return Answer(solve_fast(tables, problem.cube, problem.limits, problem.rig, listener.cancel))


def solve_fast(
    tables: Tables,
    cube: Cube,
    limits: Limits,
    rig: RigGraph | None = None,
    cancel: CancelToken | None = None,
) -> Moves:
    """The best solution found, which may be longer than `max_moves`.

    With `rig` the best is that rig's quickest. A search that is cancelled gives the best
    so far, and raises `Cancelled` only if there is none.
    """
    validate(cube.colours)
    seconds, max_moves, threads = limits
    # Threads beyond the cores would only take turns.
    threads = min(threads or DEFAULT_THREADS, cores())
    rig_model = build_cost_model(rig) if rig else None
    turn_model = turn_count_model(rig_model.faces if rig_model else FACES)
    began = clock()

    def best_of(search: Search, time_budget: Callable[[int], float]) -> Moves:
        try:
            search.run(time_budget, cancel or CancelToken())
        except Cancelled:
            if search.best is None:
                raise
        moves = search.best
        assert moves is not None
        return moves

    def fewest_turns(seconds: float, target: int) -> Moves:
        exhaustive_to = SHORTEST_WITHIN * turn_model.bound_step
        search = Search(
            tables, turn_model, cube, threads, target * turn_model.bound_step, exhaustive_to
        )
        return best_of(search, lambda _: seconds)

    if seconds is None and max_moves is not None:
        return fewest_turns(TIMEOUT_SECONDS, max_moves)
    if rig_model is None:
        return fewest_turns(DEFAULT_SECONDS if seconds is None else seconds, 0)

    # The rig's search then has a solution to beat, which is within `max_moves` if any is.
    first = fewest_turns(seconds or 0, max_moves) if max_moves is not None else fewest_turns(0, 0)
    if cancel and cancel.is_cancelled:
        return first
    spent = clock() - began
    return best_of(
        Search(tables, rig_model, cube, threads, to_beat=first, max_turns=max_moves, top_k=_TOP_K),
        lambda ms: (SEARCH_TIME_RATIO * ms / 1000 if seconds is None else seconds) - spent,
    )


def compile_search(tables: Tables) -> None:
    """Spare the first search the wait, which would come out of its time."""
    Search(tables, turn_count_model(FACES), Cube(), threads=1).compile()


def cores() -> int:
    """How many this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
