"""Estimate the mean time that no solver can beat on a rig, by counting.

python -m benchmarks.rig_floor [--rig R ...] [--samples N]

If a rig can make only so many sequences of turns in some time, it can solve no more cubes than
that in the time. The sequences are counted by sampling, and those in which turns cancel are left
out. With `--rig turns` each turn takes a second, as a check: the mean optimum is known to be
about 17.7, and the floor must come a little under that.
"""

import argparse
from math import factorial

import numpy as np

from cuberig.robot.config.rig_file import load_rig
from cuberig.robot.planning.planner import Planner
from cuberig.solver.costs.axial import AXES, IN_CUBE_FRAME, TURNS, Array
from cuberig.solver.costs.move_costs import CostVectors, build_move_costs
from cuberig.solver.costs.state_graph import IMPOSSIBLE, StateGraph, state_graph
from cuberig.solver.problem import RigGraph, Transition

CUBES = factorial(8) * 3**7 * factorial(12) * 2**11 // 2

_MAX_AXIALS = 26
_WIDTH = 24


def sequences(graph: StateGraph, samples: int) -> tuple[Array, Array]:
    """The costs of sampled sequences, and how many sequences each one stands for.

    Only cheap sequences matter, so after each run the samples are drawn again in their favour.
    """
    random = np.random.default_rng(0)
    move_costs, finish = build_move_costs(graph, graph.is_end), graph.to_go(graph.is_end)
    scale = np.median(move_costs.costs[:-1, IN_CUBE_FRAME[:, : len(TURNS)], 0]) / 2.5
    so_far = CostVectors.at(np.zeros(samples, int))
    stands_for, last_axes = np.full(samples, 1 / samples), np.full(samples, -1)
    costs, counts = [], []
    for _ in range(_MAX_AXIALS):
        allowed = last_axes[:, None] != AXES
        axials = (allowed * random.random(allowed.shape)).argmax(axis=1)
        so_far, stands_for = (
            move_costs.after(so_far, axials, _WIDTH),
            stands_for * allowed.sum(axis=1),
        )
        costs.append(so_far.least(finish))
        counts.append(stands_for)
        chances = stands_for * np.exp(-so_far.costs[:, 0] / scale)
        chances /= chances.sum()
        drawn = random.choice(samples, samples, p=chances)
        so_far, last_axes = CostVectors(*(part[drawn] for part in so_far)), AXES[axials[drawn]]
        stands_for = stands_for[drawn] / (samples * chances[drawn])
    return np.concatenate(costs), np.concatenate(counts)


def floor_seconds(rig: RigGraph, samples: int) -> float:
    """The mean, if the cheapest sequences each solved a different cube."""
    costs, counts = sequences(state_graph(rig._replace(penalty_seconds=0)), samples)
    order = np.argsort(costs)
    order = order[costs[order] < IMPOSSIBLE]
    solved = np.minimum(counts[order].cumsum() / float(CUBES), 1)
    return float(costs[order] @ np.diff(solved, prepend=0)) / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rig", nargs="+", default=["turns", "cubotino"])
    parser.add_argument("--samples", type=int, default=20_000)
    arguments = parser.parse_args()
    for name in arguments.rig:
        if name == "turns":
            rig = RigGraph(tuple(Transition(0, 0, (turn,), 1) for turn in TURNS))
        else:
            rig = Planner(load_rig(name)).graph
        print(f"{name:<13} {floor_seconds(rig, arguments.samples):.2f} s", flush=True)


if __name__ == "__main__":
    main()
