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
from cuberig.solver.problem import RigGraph, Transition
from cuberig.solver.twophase.move_costs import IMPOSSIBLE, MoveCosts, build_move_costs
from cuberig.solver.twophase.moves import AXIAL_MOVES, TURNS
from cuberig.solver.twophase.symmetry import Array

CUBES = factorial(8) * 3**7 * factorial(12) * 2**11 // 2

_MAX_AXIALS = 26
_AXES = np.array([axial[0].face.axis for axial in AXIAL_MOVES])


def sequences(move_costs: MoveCosts, samples: int) -> tuple[Array, Array]:
    """The costs of sampled sequences, and how many sequences each one stands for.

    Only cheap sequences matter, so after each run the samples are drawn again in their favour.
    """
    random = np.random.default_rng(0)
    scale = np.median(move_costs.cost[: len(TURNS)].min(axis=2)) / 2.5
    so_far = move_costs.at_start().repeat(samples, axis=0)
    stands_for, last_axes = np.full(samples, 1 / samples), np.full(samples, -1)
    costs, counts = [], []
    for _ in range(_MAX_AXIALS):
        allowed = last_axes[:, None] != _AXES
        axials = (allowed * random.random(allowed.shape)).argmax(axis=1)
        so_far, stands_for = move_costs.forward(axials, so_far), stands_for * allowed.sum(axis=1)
        costs.append((so_far + move_costs.finish).min(axis=1))
        counts.append(stands_for)
        chances = stands_for * np.exp(-so_far.min(axis=1) / scale)
        chances /= chances.sum()
        drawn = random.choice(samples, samples, p=chances)
        so_far, last_axes = so_far[drawn], _AXES[axials[drawn]]
        stands_for = stands_for[drawn] / (samples * chances[drawn])
    return np.concatenate(costs), np.concatenate(counts)


def floor_seconds(rig: RigGraph, samples: int) -> float:
    """The mean, if the cheapest sequences each solved a different cube."""
    costs, counts = sequences(build_move_costs(rig._replace(penalty_seconds=0), False), samples)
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
            planner = Planner(load_rig(name))
            rig = planner.rig_graph()
        print(f"{name:<13} {floor_seconds(rig, arguments.samples):.2f} s", flush=True)


if __name__ == "__main__":
    main()
