"""Loading a solver, with Numba and without."""

import json
import subprocess
import sys

from cuberig.solver.parsing.notation import parse_moves
from tests.support import seeded_cube

CUBE = seeded_cube(3)

WITHOUT_NUMBA = """
import sys
sys.modules["numba"] = sys.modules["llvmlite"] = None
from cuberig.cli.app import execute
for command in sys.argv[1:]:
    execute([*command.split(), "--json"])
"""


def test_without_numba_the_layered_solver_stands_in_and_says_so():
    commands = [
        f"solve {CUBE.facelets}",
        f"plan --rig cubotino {CUBE.facelets}",
        f"run --rig six-stepper --port sim:// {CUBE.facelets}",
        "scramble --seed 3",
        "tables",
    ]
    program = [sys.executable, "-c", WITHOUT_NUMBA, *commands]
    ran = subprocess.run(program, capture_output=True, text=True, check=True)
    *solutions, scramble, refusal = map(json.loads, ran.stdout.splitlines())
    assert [CUBE.apply(parse_moves(each["moves"])).is_solved for each in solutions] == [True] * 3
    assert (scramble["facelets"], refusal["error"]["code"]) == (CUBE.facelets, "no-numba")
    assert ran.stderr.count("using the layered solver") == 4


def test_help_loads_neither_numba_nor_numpy():
    program = [sys.executable, "-X", "importtime", "-m", "cuberig", "--help"]
    imports = subprocess.run(program, capture_output=True, text=True, check=True).stderr
    assert ("typer" in imports, "numba" in imports, "numpy" in imports) == (True, False, False)
