"""Build the move, conjugation and pruning tables."""

from itertools import count
from typing import NamedTuple

import numpy as np

from cuberig.common.progress import Listener
from cuberig.solver.twophase import coordinates, pruning
from cuberig.solver.twophase.coordinates import N_FLIP, N_PERM_4, conj_table, move_table
from cuberig.solver.twophase.moves import PHASE2_TURNS, TURNS
from cuberig.solver.twophase.pruning import build_pruning_table, pack_nibbles, sym_move_table
from cuberig.solver.twophase.symmetry import Array

# Raise this whenever the contents of any table change.
VERSION = 2

_STEPS = 3 * pruning.MAX_DISTANCE + 3
_ALL_TURNS = np.arange(len(TURNS))


class Tables(NamedTuple):
    """The search's tables. `*_move` are indexed [value, turn] and `*_conj` [value, symmetry].

    The flipslice coordinate combines `ud_slice` and `flip`. `*_sym` map a raw coordinate to its
    sym-coordinate: its class times 16, plus the symmetry to the class representative.
    """

    twist_move: Array
    twist_conj: Array
    flipslice_sym: Array
    flipslice_move: Array
    corner_move: Array
    corner_sym: Array
    slice_move: Array
    ud_edges_move: Array
    ud_edges_conj: Array
    ud_edges_merge: Array  # [u_edges, d_edges % 24]
    phase1_prune: Array  # Distance and move mask, by flipslice class and twist.
    phase2_prune: Array  # Distance, by corner class and ud_edges.
    corner_slice_prune: Array  # Distance, by corner_perm and slice_sorted.


def build_tables(listener: Listener) -> Tables:
    done = count()

    def step() -> None:
        listener.cancel.check()
        listener.progress("Building tables", next(done), _STEPS)

    step()
    twists = coordinates.representatives(coordinates.twist, _ALL_TURNS)
    twist_move = move_table(coordinates.twist, twists)
    twist_conj = conj_table(coordinates.twist, twists)
    flipslice_sym, flipslice_move = _flipslice_tables()
    step()
    moves = sym_move_table(flipslice_move, twist_move, twist_conj)
    phase1_prune = pruning.with_move_masks(moves, build_pruning_table(moves, step))
    step()

    corner_reps = coordinates.representatives(coordinates.corner_perm, PHASE2_TURNS)
    corner_move = move_table(coordinates.corner_perm, corner_reps)
    corner_sym, class_reps = _sym_coordinate(conj_table(coordinates.corner_perm, corner_reps))
    slices = coordinates.representatives(coordinates.slice_sorted, _ALL_TURNS)
    slice_move = move_table(coordinates.slice_sorted, slices)
    edges = coordinates.representatives(coordinates.ud_edges, PHASE2_TURNS)
    ud_edges_move = move_table(coordinates.ud_edges, edges)
    ud_edges_conj = conj_table(coordinates.ud_edges, edges)
    ud_edges_merge = np.zeros((len(slices), N_PERM_4), np.uint16)
    d_perms = coordinates.d_edges(edges) % N_PERM_4
    ud_edges_merge[coordinates.u_edges(edges), d_perms] = np.arange(len(edges))
    step()

    corner_move2 = corner_move[:, PHASE2_TURNS].astype(np.uint32)
    edge_move2 = ud_edges_move[:, PHASE2_TURNS]
    slice_move2 = slice_move[:N_PERM_4, PHASE2_TURNS]
    with_edges = sym_move_table(corner_sym[corner_move2[class_reps]], edge_move2, ud_edges_conj)
    with_slice = sym_move_table(corner_move2 * 16, slice_move2, np.arange(N_PERM_4)[:, None])
    return Tables(
        twist_move,
        twist_conj,
        flipslice_sym,
        flipslice_move,
        corner_move,
        corner_sym,
        slice_move,
        ud_edges_move,
        ud_edges_conj,
        ud_edges_merge,
        phase1_prune,
        phase2_prune=pack_nibbles(build_pruning_table(with_edges, step)),
        corner_slice_prune=pack_nibbles(build_pruning_table(with_slice, step)),
    )


def _flipslice_tables() -> tuple[Array, Array]:
    """The flipslice sym-coordinate, and the move table of its class representatives."""
    # Phase 2 turns and quarter turns of R and L move edges without flipping them.
    unflipping = np.flatnonzero([turn.layer not in "FB" or turn.quarters == 2 for turn in TURNS])
    slices = coordinates.representatives(coordinates.ud_slice, unflipping)
    flips = coordinates.representatives(coordinates.flip, _ALL_TURNS)
    # A symmetry permutes the flips, and adds others that depend only on `ud_slice`.
    added = conj_table(coordinates.flip, slices)
    moved = conj_table(coordinates.flip, flips) ^ added[coordinates.ud_slice(flips)]
    slice_conj = conj_table(coordinates.ud_slice, slices).astype(np.uint32)
    conjugates = slice_conj[:, None] * N_FLIP + (added[:, None] ^ moved)
    classes, class_reps = _sym_coordinate(conjugates.reshape(-1, conjugates.shape[-1]))
    ud_slice_move = move_table(coordinates.ud_slice, slices).astype(np.uint32)
    flip_move = move_table(coordinates.flip, flips)
    slice_reps, flip_reps = np.divmod(class_reps, N_FLIP)
    return classes, classes[ud_slice_move[slice_reps] * N_FLIP + flip_move[flip_reps]]


def _sym_coordinate(conjugates: Array) -> tuple[Array, Array]:
    """Each value's class times 16 plus its symmetry, and each class's representative."""
    class_reps, classes = np.unique(conjugates.min(axis=1), return_inverse=True)
    return (classes * 16 + conjugates.argmin(axis=1)).astype(np.uint32), class_reps
