"""Build the move, conjugation and pruning tables."""

from collections.abc import Callable, Iterable
from functools import reduce
from itertools import count

import numpy as np

from cuberig.common.progress import Listener
from cuberig.solver.costs.axial import TURNS, Array
from cuberig.solver.records import Record
from cuberig.solver.twophase import pruning
from cuberig.solver.twophase.coordinates import (
    N_FLIP,
    N_PERM_4,
    N_PERM_8,
    N_SLICE,
    N_TWIST,
    conj_table,
    coordinate,
    move_table,
    representatives,
    twin_table,
)
from cuberig.solver.twophase.pruning import PHASE2_FOLD, fill_distances, fold, sym_move_table
from cuberig.solver.twophase.symmetry import PHASE2_TURNS

# Raise this whenever the contents of any table change.
VERSION = 4

_FLIPSLICE_CLASSES, _CORNER_CLASSES = 64430, 2768

# One record, so that kernels know every table's place and shape when they are compiled.
# `*_move` are indexed [value, turn], `*_conj` [value, symmetry] and `*_twin` [value, face].
# The flipslice coordinate combines `ud_slice` and `flip`. `*_sym` map a raw coordinate to its
# sym-coordinate: its class times 16, plus the symmetry to the class representative.
TABLES = np.dtype(
    [
        ("twist_move", "u2", (N_TWIST, 18)),
        ("twist_conj", "u2", (N_TWIST, 16)),
        ("flipslice_sym", "u4", N_SLICE * N_FLIP),
        ("flipslice_move", "u4", (_FLIPSLICE_CLASSES, 18)),
        ("corner_move", "u2", (N_PERM_8, 18)),
        ("corner_twin", "u2", (N_PERM_8, 6)),
        ("corner_sym", "u4", N_PERM_8),
        ("slice_move", "u2", (N_SLICE * N_PERM_4, 18)),
        ("slice_twin", "u2", (N_PERM_4, 6)),
        ("ud_edges_move", "u2", (N_PERM_8, 18)),
        ("ud_edges_twin", "u2", (N_PERM_8, 6)),
        ("ud_edges_conj", "u2", (N_PERM_8, 16)),
        ("ud_edges_merge", "u2", (N_SLICE * N_PERM_4, N_PERM_4)),  # [u_edges, d_edges % 24]
        # Distances: by corner_perm and slice_sorted, and by corner class and ud_edges.
        ("corner_slice_prune", "u1", N_PERM_8 * N_PERM_4),
        ("phase2_prune", "u1", _CORNER_CLASSES * N_PERM_8 // PHASE2_FOLD),
        # Distance and move mask, by flipslice class and twist.
        ("phase1_prune", "u1", _FLIPSLICE_CLASSES * N_TWIST),
    ],
    align=True,
)

_STEPS = 3 * pruning.MAX_DISTANCE + 3
_ALL_TURNS = np.arange(len(TURNS))


def build_tables(listener: Listener) -> Record:
    """Every large table is built in its place, so that a small computer has the memory."""
    done, tables = count(), np.zeros((), TABLES)

    def step() -> None:
        listener.cancel.check()
        listener.progress("Building tables", next(done), _STEPS)

    step()
    twists = representatives("twist", _ALL_TURNS)
    tables["twist_move"] = move_table("twist", twists)
    tables["twist_conj"] = conj_table("twist", twists)
    tables["flipslice_sym"], tables["flipslice_move"] = _flipslice_tables()
    step()
    _fill_phase2(tables, step)
    moves = sym_move_table(tables["flipslice_move"], tables["twist_move"], tables["twist_conj"])
    pruning.add_move_masks(moves, fill_distances(moves, tables["phase1_prune"], step))
    step()
    return tables


def _fill_phase2(tables: Record, step: Callable[[], None]) -> None:
    corners = representatives("corner_perm", PHASE2_TURNS)
    tables["corner_move"] = move_table("corner_perm", corners)
    tables["corner_twin"] = twin_table("corner_perm", corners)
    tables["corner_sym"], class_reps = _sym_coordinate(conj_table("corner_perm", corners).T)
    slices = representatives("slice_sorted", _ALL_TURNS)
    tables["slice_move"] = move_table("slice_sorted", slices)
    tables["slice_twin"] = twin_table("slice_sorted", slices[:N_PERM_4])
    edges = representatives("ud_edges", PHASE2_TURNS)
    tables["ud_edges_move"] = move_table("ud_edges", edges)
    tables["ud_edges_twin"] = twin_table("ud_edges", edges)
    tables["ud_edges_conj"] = conj_table("ud_edges", edges)
    merged = coordinate("u_edges", edges), coordinate("d_edges", edges) % N_PERM_4
    tables["ud_edges_merge"][merged] = np.arange(len(edges))
    step()

    corner_move, edge_move, slice_move = (
        tables[f"{name}_move"][:, PHASE2_TURNS] for name in ("corner", "ud_edges", "slice")
    )
    class_move, no_symmetry = tables["corner_sym"][corner_move[class_reps]], np.arange(N_PERM_4)
    for name, row_move, column_move, column_conj in (
        ("phase2_prune", class_move, edge_move, tables["ud_edges_conj"]),
        (
            "corner_slice_prune",
            corner_move.astype(int) * 16,
            slice_move[:N_PERM_4],
            no_symmetry[:, None],
        ),
    ):
        # Phase 1's table is still empty, and has room for these unfolded.
        moves = sym_move_table(row_move, column_move, column_conj)
        fold(fill_distances(moves, tables["phase1_prune"], step), tables[name])


def _flipslice_tables() -> tuple[Array, Array]:
    """The flipslice sym-coordinate, and the move table of its class representatives."""
    # Phase 2 turns and quarter turns of R and L move edges without flipping them.
    unflipping = np.flatnonzero([turn.layer not in "FB" or turn.quarters == 2 for turn in TURNS])
    slices, flips = representatives("ud_slice", unflipping), representatives("flip", _ALL_TURNS)
    # A symmetry permutes the flips, and adds others that depend only on `ud_slice`.
    added = conj_table("flip", slices)
    moved = conj_table("flip", flips) ^ added[coordinate("ud_slice", flips)]
    slice_conj = conj_table("ud_slice", slices).astype(np.uint32)
    classes, class_reps = _sym_coordinate(
        (slice_conj[:, [n]] * N_FLIP + (added[:, [n]] ^ moved[:, n])).ravel() for n in range(16)
    )
    ud_slice_move = move_table("ud_slice", slices).astype(np.uint32)
    flip_move = move_table("flip", flips)
    slice_reps, flip_reps = np.divmod(class_reps, N_FLIP)
    return classes, classes[ud_slice_move[slice_reps] * N_FLIP + flip_move[flip_reps]]


def _sym_coordinate(conjugates: Iterable[Array]) -> tuple[Array, Array]:
    """Each value's class times 16 plus its symmetry, and each class's representative.

    `conjugates` has a table for each symmetry. Only one at a time is held in memory.
    """
    least = reduce(
        np.minimum, (16 * each.astype(np.uint32) + n for n, each in enumerate(conjugates))
    )
    is_rep = least % 16 == 0
    classes = np.cumsum(is_rep, dtype=np.uint32) - 1
    return classes[least // 16] * 16 + least % 16, np.flatnonzero(is_rep)
