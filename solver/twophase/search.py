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
from cuberig.solver.twophase.nodes import BOARD, Workspace
from cuberig.solver.twophase.phase1 import roots_of, search_pass
from cuberig.solver.twophase.symmetry import VARIANTS, views_of
from cuberig.solver.twophase.table_cache import ready_tables
from cuberig.solver.twophase.tables import Tables

# Windows hears Ctrl-C only between waits.
_LONGEST_WAIT = 0.05
# Benchmarks on a busy machine put the CPU's clock here.
clock = time.perf_counter


class Search:
    """Looks for ever cheaper solutions to a legal cube. `best` may be read however `run` ends.

    It stops early at a cost of `enough`, or on running out of cheaper solutions. Whatever the
    limits, it finds some solution, and misses none that costs up to `thorough_to`. The search's
    prices are estimates, so each thread keeps its cheapest few `finalists` to be priced in full.
    """

    def __init__(
        self,
        tables: Tables,
        tariff: CostModel,
        cube: Cube,
        threads: int,
        enough: int = 0,
        thorough_to: int = -1,
        to_beat: Moves | None = None,
        most_turns: int | None = None,
        finalists: int = 1,
    ) -> None:
        self._tables, self._tariff, self._to_beat = tables, tariff, to_beat
        self._thorough_to = thorough_to
        self._roots = roots_of(tables, views_of(cube))
        best = IMPOSSIBLE if to_beat is None else tariff.cost_of(to_beat)
        longest = IMPOSSIBLE if most_turns is None else min(most_turns, IMPOSSIBLE)
        self._board = np.array([(best, enough, longest, threads, False)], BOARD)
        self._workspaces = [Workspace.allocate(finalists) for _ in range(threads)]

    @property
    def best(self) -> Moves | None:
        finalists: list[Moves] = [
            VARIANTS[result["view_number"]].solution(result["turns"][: result["length"]])
            for work in self._workspaces
            for result in work.found
            if result["cost"] < IMPOSSIBLE
        ]
        if self._to_beat is not None:
            finalists.append(self._to_beat)
        if len(finalists) == 1:
            return finalists[0]
        return min(finalists, key=self._tariff.cost_of, default=None)

    @property
    def nodes(self) -> int:
        """A measure of the work done."""
        return sum(int(work.expanded.sum()) for work in self._workspaces)

    def run(self, allowance: Callable[[int], float], cancel: CancelToken) -> None:
        """`allowance` gives the seconds to search for in all, from the least cost so far."""
        began, board = clock(), self._board[0]

        def patience() -> float:
            left = began + allowance(int(board["best"])) - clock()
            if left <= 0:
                board["enough"] = IMPOSSIBLE - 1
            return left if 0 < left < _LONGEST_WAIT else _LONGEST_WAIT

        pool = ThreadPoolExecutor(len(self._workspaces))
        try:
            patience()
            shares = [pool.submit(self._share, thread) for thread in range(len(self._workspaces))]
            while wait(shares, patience()).not_done:
                cancel.check()
        finally:
            board["abandoned"] = True
            pool.shutdown()
        for share in shares:
            share.result()

    def compile(self) -> None:
        """Have the kernels compiled or loaded on this thread, where Ctrl-C is heard."""
        self._board["abandoned"] = True
        self._share(0)

    def _share(self, thread: int) -> None:
        work, stride, views = self._workspaces[thread], self._tariff.stride, self._tariff.views
        distances = self._roots["distance"].tolist()
        nearest = [int(prices.phase_one[d]) for prices, d in zip(views, distances, strict=True)]
        # One view is enough to miss nothing, and the furthest has the fewest nodes to visit.
        furthest = distances.index(max(distances))
        bound, board, wanted = min(nearest), self._board[0], True
        while bound < board["best"] and (wanted or bound <= self._thorough_to):
            for view, prices in enumerate(views):
                thorough = view == furthest and bound <= self._thorough_to
                if nearest[view] <= bound and (wanted or thorough):
                    wanted &= search_pass(
                        self._tables,
                        prices,
                        self._roots[view],
                        bound - stride,
                        bound,
                        thorough,
                        thread,
                        work,
                        self._board,
                    )
            bound += stride


# A cube this near to solved gets a shortest solution, whatever the limits.
SHORTEST_WITHIN = 10
DEFAULT_SECONDS = 0.1
DEFAULT_THREADS = 8
# How long to look for a solution within `max_moves`, when no time is given.
TIMEOUT_SECONDS = 30.0
# Thinking 1% longer saves a rig about this share of 1% of its turning. So the sum of the two is
# least when the thinking has taken this share of the turning.
SEARCH_TIME_RATIO = 0.015
_FINALISTS = 8


def prepare(listener: Listener) -> Tables:
    return ready_tables(listener, compile_search)


def solve(problem: Problem, listener: Listener) -> Answer:
    tables = prepare(listener)
    return Answer(solve_fast(tables, problem.cube, problem.limits, problem.rig, listener.cancel))


def solve_fast(
    tables: Tables,
    cube: Cube,
    limits: Limits,
    mechanics: RigGraph | None = None,
    cancel: CancelToken | None = None,
) -> Moves:
    """The best solution found, which may be longer than `max_moves`.

    With `mechanics` the best is that rig's quickest. A search that is cancelled gives the best
    so far, and raises `Cancelled` only if there is none.
    """
    validate(cube.colours)
    seconds, max_moves, threads = limits
    # Threads beyond the cores would only take turns.
    threads = min(threads or DEFAULT_THREADS, cores())
    rig = build_cost_model(mechanics) if mechanics else None
    turns = turn_count_model(rig.faces if rig else FACES)
    began = clock()

    def best_of(search: Search, allowance: Callable[[int], float]) -> Moves:
        try:
            search.run(allowance, cancel or CancelToken())
        except Cancelled:
            if search.best is None:
                raise
        moves = search.best
        assert moves is not None
        return moves

    def fewest_turns(seconds: float, enough: int) -> Moves:
        thorough_to = SHORTEST_WITHIN * turns.stride
        search = Search(tables, turns, cube, threads, enough * turns.stride, thorough_to)
        return best_of(search, lambda _: seconds)

    if seconds is None and max_moves is not None:
        return fewest_turns(TIMEOUT_SECONDS, max_moves)
    if rig is None:
        return fewest_turns(DEFAULT_SECONDS if seconds is None else seconds, 0)

    # The rig's search then has a solution to beat, which is within `max_moves` if any is.
    first = fewest_turns(seconds or 0, max_moves) if max_moves is not None else fewest_turns(0, 0)
    if cancel and cancel.is_cancelled:
        return first
    spent = clock() - began
    return best_of(
        Search(
            tables, rig, cube, threads, to_beat=first, most_turns=max_moves, finalists=_FINALISTS
        ),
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
