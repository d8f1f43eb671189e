"""Build the tables that the search looks things up in."""

from collections.abc import Callable
from itertools import count
from typing import NamedTuple

import numpy as np

from cuberig.solver.twophase import coordinates
from cuberig.solver.twophase.coordinates import (
    FLIPS,
    ORDERS_OF_FOUR,
    after_turns,
    examples,
    through_symmetries,
)
from cuberig.solver.twophase.moves import PHASE_TWO_TURNS, TURNS
from cuberig.solver.twophase.pruning import DEEPEST, grid_of, measure, packed, signposts_of
from cuberig.solver.twophase.symmetry import Array

# Raise this whenever the contents of any table change.
VERSION = 2

_STEPS = 3 * DEEPEST + 3
_ALL_TURNS = np.arange(len(TURNS))


class Tables(NamedTuple):
    """`*_turns` are indexed [value, turn] and `*_seen` [value, symmetry].

    A "flip-slice" is the middle edges' slots and the flip together. `*_classes` give, for each
    value, its class times 16 plus the symmetry that makes it the first of that class.
    """

    twist_turns: Array
    twist_seen: Array
    flip_slice_classes: Array
    flip_slice_turns: Array
    corner_turns: Array
    corner_classes: Array
    four_edge_turns: Array
    outer_edge_turns: Array
    outer_edge_seen: Array
    # [top edges, order of the bottom edges]
    outer_edges: Array
    # Signposts, by flip-slice class and twist.
    phase_one: Array
    # Distances: by corner class and outer edges, and by corners and the middle edges' order.
    phase_two: Array
    phase_two_quick: Array


def build_tables(progress: Callable[[int, int], None]) -> Tables:
    """`progress` is told how many steps are done, out of how many."""
    done = count()

    def step() -> None:
        progress(next(done), _STEPS)

    step()
    twists = examples(coordinates.twist, _ALL_TURNS)
    twist_turns = after_turns(coordinates.twist, twists)
    twist_seen = through_symmetries(coordinates.twist, twists)
    flip_slice_classes, flip_slice_turns = _flip_slices()
    step()
    grid = grid_of(flip_slice_turns, twist_turns, twist_seen)
    phase_one = signposts_of(grid, measure(grid, step))
    step()

    corners = examples(coordinates.corners, PHASE_TWO_TURNS)
    corner_turns = after_turns(coordinates.corners, corners)
    corner_classes, firsts = _classes(through_symmetries(coordinates.corners, corners))
    fours = examples(coordinates.middle_edges, _ALL_TURNS)
    four_edge_turns = after_turns(coordinates.middle_edges, fours)
    edges = examples(coordinates.outer_edges, PHASE_TWO_TURNS)
    outer_edge_turns = after_turns(coordinates.outer_edges, edges)
    outer_edge_seen = through_symmetries(coordinates.outer_edges, edges)
    outer_edges = np.zeros((len(fours), ORDERS_OF_FOUR), np.uint16)
    bottom_orders = coordinates.bottom_edges(edges) % ORDERS_OF_FOUR
    outer_edges[coordinates.top_edges(edges), bottom_orders] = np.arange(len(edges))
    step()

    corner_steps = corner_turns[:, PHASE_TWO_TURNS].astype(np.uint32)
    edge_steps = outer_edge_turns[:, PHASE_TWO_TURNS]
    middle_steps = four_edge_turns[:ORDERS_OF_FOUR, PHASE_TWO_TURNS]
    with_edges = grid_of(corner_classes[corner_steps[firsts]], edge_steps, outer_edge_seen)
    with_middle = grid_of(corner_steps * 16, middle_steps, np.arange(ORDERS_OF_FOUR)[:, None])
    return Tables(
        twist_turns,
        twist_seen,
        flip_slice_classes,
        flip_slice_turns,
        corner_turns,
        corner_classes,
        four_edge_turns,
        outer_edge_turns,
        outer_edge_seen,
        outer_edges,
        phase_one,
        phase_two=packed(measure(with_edges, step)),
        phase_two_quick=packed(measure(with_middle, step)),
    )


def _flip_slices() -> tuple[Array, Array]:
    """The classes, and what each turn makes of the first of each class."""
    # Turns of the second phase and quarter turns of R and L move edges without flipping them.
    unflipping = np.flatnonzero([turn.layer not in "FB" or turn.quarters == 2 for turn in TURNS])
    slices = examples(coordinates.middle_slots, unflipping)
    flips = examples(coordinates.flip, _ALL_TURNS)
    # A symmetry moves the flips about, and adds others that depend only on the middle slots.
    added = through_symmetries(coordinates.flip, slices)
    moved = through_symmetries(coordinates.flip, flips) ^ added[coordinates.middle_slots(flips)]
    slices_seen = through_symmetries(coordinates.middle_slots, slices).astype(np.uint32)
    seen = slices_seen[:, None] * FLIPS + (added[:, None] ^ moved)
    classes, firsts = _classes(seen.reshape(-1, seen.shape[-1]))
    slice_turns = after_turns(coordinates.middle_slots, slices).astype(np.uint32)
    flip_turns = after_turns(coordinates.flip, flips)
    return classes, classes[slice_turns[firsts // FLIPS] * FLIPS + flip_turns[firsts % FLIPS]]


def _classes(seen: Array) -> tuple[Array, Array]:
    """Each value's class times 16 plus its symmetry, and the first value of each class."""
    firsts, classes = np.unique(seen.min(axis=1), return_inverse=True)
    return (classes * 16 + seen.argmin(axis=1)).astype(np.uint32), firsts
