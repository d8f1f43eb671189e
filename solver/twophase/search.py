"""Run the two-phase search on several threads, within limits on time and length."""

import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import count
from math import inf
from threading import Lock
from typing import Any

import numpy as np

from cuberig.common.cancel import Cancelled, CancelToken
from cuberig.common.progress import Listener
from cuberig.solver.costs.state_graph import IMPOSSIBLE
from cuberig.solver.jit import reporting_compilation
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import FACES
from cuberig.solver.model.moves import Moves
from cuberig.solver.model.validation import validate
from cuberig.solver.problem import Answer, Problem, RigGraph, Start
from cuberig.solver.records import Record
from cuberig.solver.twophase.coordinates import CUBIES
from cuberig.solver.twophase.cost_model import COST_TABLE, CostModel, turn_count_model
from cuberig.solver.twophase.nodes import CANDIDATE, SHARED_STATE, TOP_K, WORKSPACE
from cuberig.solver.twophase.phase1 import (
    MOST_PREMOVES,
    TURNS_AFTER_PREMOVES,
    distance_to_g1,
    ida_iteration,
)
from cuberig.solver.twophase.symmetry import VARIANTS, variants_of
from cuberig.solver.twophase.table_cache import in_memory, load_or_build, tables_path

# A cube this near to solved gets a shortest solution, whatever the limits.
SHORTEST_WITHIN = 10
DEFAULT_SECONDS = 0.1
DEFAULT_THREADS = 8
# How long to look for a solution within `max_moves`, when no time is given.
TIMEOUT_SECONDS = 30.0
# Searching 1% longer shortens a rig's plan by about this fraction of 1%. So search time plus plan
# time is least when the search has taken this fraction of the plan's time.
SEARCH_TIME_RATIO = 0.015
# About how many functions Numba compiles for the search.
_COMPILATIONS = 55
# Windows delivers Ctrl-C only between waits.
_POLL_SECONDS = 0.05
# Most searches for a first answer end before threads could start, so they begin on the caller's
# thread. Nothing can stop a task there, and only counting turns keeps the first tasks short.
_ALONE_SECONDS = 0.002
# Benchmarks on a busy machine replace this with CPU time.
clock = time.perf_counter
_preparing = Lock()


class Search:
    """An anytime search for ever cheaper solutions to a legal cube.

    It stops early at the `target` cost, or when no cheaper solution is left. Whatever the limits,
    it finds some solution, and misses none that costs up to `exhaustive_to`. Its costs are
    estimates, so each thread keeps its `top_k` solutions, and `best` ranks them by exact cost.
    """

    def __init__(
        self,
        tables: Record,
        model: CostModel,
        cube: Cube,
        threads: int,
        target: int = 0,
        exhaustive_to: int = -1,
        to_beat: Moves | None = None,
        max_turns: int | None = None,
        top_k: int = 1,
        alone_seconds: float = 0,
    ) -> None:
        self._tables, self._model, self._to_beat = tables, model, to_beat
        self._alone_seconds = alone_seconds
        best = IMPOSSIBLE if to_beat is None else model.costs_of([to_beat])[0]
        longest = IMPOSSIBLE if max_turns is None else min(max_turns, IMPOSSIBLE)
        self._shared = np.array((best, target, longest, False), SHARED_STATE)
        self._tasks, self._taking = self._iterations(cube, exhaustive_to), Lock()
        self._workspaces = [np.empty((), WORKSPACE) for _ in range(threads)]
        for work in self._workspaces:
            work["nodes"] = 0
            work["top_k"]["cost"] = np.where(np.arange(TOP_K) < top_k, IMPOSSIBLE, -1)

    @property
    def best(self) -> Moves | None:
        solutions: list[Moves] = [
            VARIANTS[result["variant"]].solution(result["turns"][: result["length"]])
            for work in self._workspaces
            for result in work["top_k"]
            if 0 <= result["cost"] < IMPOSSIBLE
        ]
        if self._to_beat is not None:
            solutions.append(self._to_beat)
        if len(solutions) > 1:
            return solutions[self._model.costs_of(solutions).argmin()]
        return solutions[0] if solutions else None

    @property
    def nodes(self) -> int:
        """The number of phase 1 nodes made."""
        return sum(int(work["nodes"]) for work in self._workspaces)

    def run(self, time_budget: Callable[[int], float], cancel: CancelToken) -> None:
        """Search for `time_budget(best cost so far)` seconds in all."""
        began, shared = clock(), self._shared

        def timeout() -> float:
            left = began + time_budget(int(shared["best"])) - clock()
            if left <= 0:
                shared["target"] = IMPOSSIBLE - 1
            return left if 0 < left < _POLL_SECONDS else _POLL_SECONDS

        alone_until = began + min(timeout(), self._alone_seconds)
        if self._work_through_tasks(self._workspaces[0], alone_until):
            return
        pool = ThreadPoolExecutor(len(self._workspaces))
        try:
            timeout()
            futures = [pool.submit(self._work_through_tasks, work) for work in self._workspaces]
            while wait(futures, timeout()).not_done:
                cancel.check()
        finally:
            shared["stopped"] = True
            pool.shutdown()
        for future in futures:
            future.result()

    def best_after(self, time_budget: Callable[[int], float], cancel: CancelToken) -> Moves:
        """`run`, then the best solution. Raises `Cancelled` only if there is none yet."""
        with suppress(Cancelled):
            self.run(time_budget, cancel)
        if (moves := self.best) is None:
            cancel.check()
        assert moves is not None
        return moves

    def _work_through_tasks(self, work: Record, until: float = inf) -> bool:
        """Returns whether none is left."""
        while clock() < until:
            with self._taking:
                task = next(self._tasks, None)
            if task is None:
                return True
            work["task"] = task
            ida_iteration(self._tables, self._model.cost_tables[task[0]], work, self._shared)
        return False

    def _iterations(self, cube: Cube, exhaustive_to: int) -> Iterator[tuple[Any, ...]]:
        """IDA*: at each bound, a `TASK` for each number of premoves in each variant."""
        step, h1 = self._model.bound_step, [each["h1"].tolist() for each in self._model.cost_tables]
        cubes, scratch = variants_of(cube).take(CUBIES, axis=1), np.empty((), CANDIDATE)
        distances = [distance_to_g1(self._tables, each, scratch) for each in cubes]
        # One variant is enough to miss nothing, and the furthest has the fewest nodes to visit.
        furthest = distances.index(max(distances))
        least_bounds = {
            (premoves, n): h1[n][premoves + TURNS_AFTER_PREMOVES if premoves else distance]
            for premoves in range(MOST_PREMOVES + 1)
            for n, distance in enumerate(distances)
        }
        for bound in count(min(least_bounds.values()), step):
            for premoves, variant in [key for key, least in least_bounds.items() if least <= bound]:
                best, target, _, stopped = self._shared.item()
                if stopped or bound >= best or (best <= target and bound > exhaustive_to):
                    return
                exhaustive = (premoves, variant) == (0, furthest) and bound <= exhaustive_to
                if exhaustive or best > target:
                    yield variant, cubes[variant], premoves, bound - step, bound, exhaustive


def prepare(rig: RigGraph | None, listener: Listener) -> None:
    """Load the tables, the kernels and the cost models, so that a solve has only to search."""
    load_tables(listener)
    turn_count_model(CostModel(rig, Start()).faces if rig else FACES)


def load_tables(listener: Listener) -> Record:
    """The tables, with the search compiled for them. Only a process's first call takes time."""
    path = tables_path()
    while not _preparing.acquire(timeout=_POLL_SECONDS):
        listener.cancel.check()
    try:
        if path not in in_memory:
            tables = load_or_build(path, listener)
            tables.flags.writeable = False
            with reporting_compilation(listener, "Compiling the search", _COMPILATIONS):
                _load_kernels(tables)
            in_memory[path] = tables
        return in_memory[path]
    finally:
        _preparing.release()


def _load_kernels(tables: Record) -> None:
    """Call each with nothing to do, on this thread, where compiling can be interrupted."""
    stopped = np.ones((), SHARED_STATE)
    distance_to_g1(tables, CUBIES.astype(np.uint8), np.zeros((), CANDIDATE))
    ida_iteration(tables, np.zeros((), COST_TABLE), np.zeros((), WORKSPACE), stopped)


def solve(problem: Problem, listener: Listener) -> Answer:
    """The shortest solution found, or the rig's quickest. It may be longer than `max_moves`."""
    cube, (seconds, max_moves, threads), cancel = problem.cube, problem.limits, listener.cancel
    validate(cube.colours)
    tables = load_tables(listener)
    threads = min(threads or DEFAULT_THREADS, _cores())
    rig_model = CostModel(problem.rig, problem.start) if problem.rig else None
    turn_model = turn_count_model(rig_model.faces if rig_model else FACES)
    began = clock()

    def fewest_turns(seconds: float, target: int) -> Moves:
        step = turn_model.bound_step
        costs = target * step, SHORTEST_WITHIN * step
        search = Search(tables, turn_model, cube, threads, *costs, alone_seconds=_ALONE_SECONDS)
        return search.best_after(lambda _: seconds, cancel)

    if seconds is None and max_moves is not None:
        return Answer(fewest_turns(TIMEOUT_SECONDS, max_moves))
    if rig_model is None:
        return Answer(fewest_turns(DEFAULT_SECONDS if seconds is None else seconds, 0))

    # The rig's search then has a solution to beat, which is within `max_moves` if any is.
    first = fewest_turns(seconds or 0, max_moves) if max_moves is not None else fewest_turns(0, 0)
    if cancel.is_cancelled:
        return Answer(first)
    spent = clock() - began

    def time_budget(best_ms: int) -> float:
        return (SEARCH_TIME_RATIO * best_ms / 1000 if seconds is None else seconds) - spent

    search = Search(
        tables, rig_model, cube, threads, to_beat=first, max_turns=max_moves, top_k=TOP_K
    )
    return Answer(search.best_after(time_budget, cancel))


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
