"""What the Cube view asks for."""

from collections.abc import Iterator
from random import Random

from starlette.routing import BaseRoute

from cuberig.pipeline.listener import JobListener
from cuberig.pipeline.solve import SolveRequest, SolverOptions, solve
from cuberig.solver.layered.lesson import COORDINATES_KEY, Instruction, teach
from cuberig.solver.layered.solver import LayeredSolution
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.cubies import random_cube
from cuberig.solver.model.moves import Moves, format_moves, invert, permutation
from cuberig.solver.model.orientation import ORIENTATIONS
from cuberig.solver.parsing.notation import parse_moves
from cuberig.solver.parsing.state import read_state
from cuberig.web.calls import Arguments, Json, long_call, quick_call
from cuberig.web.cubes import WithCube, colours_json, model_json


class Typed(WithCube):
    text: str


class ToSolve(WithCube):
    method: str


def cube_routes() -> list[BaseRoute]:
    return [
        quick_call("cube/model", Arguments, lambda _: model_json()),
        quick_call("cube/read", Typed, lambda typed: _stickers(read_state(typed.text))),
        quick_call("cube/turn", Typed, _turn),
        quick_call("cube/scramble", WithCube, _scramble),
        long_call("cube/solve", ToSolve, _solve),
    ]


def _stickers(cube: Cube) -> Json:
    return {"stickers": colours_json(cube.colours)}


def _turn(typed: Typed) -> Json:
    return _stickers(typed.cube.apply(parse_moves(typed.text)))


def _scramble(given: WithCube) -> Json:
    return _stickers(Cube(random_cube(Random()).facelets, given.cube.scheme))


def _solve(given: ToSolve, listener: JobListener) -> Json:
    solution = solve(SolveRequest(given.cube, SolverOptions(given.method)), listener).complete()
    return lesson_playback(solution.layered) if solution.layered else plain_playback(solution.moves)


_SENSES = ("clockwise", "half a turn", "anticlockwise")


def plain_playback(moves: Moves) -> Json:
    frames = [
        {"move": str(move), "words": f"{move.face.word} face {_SENSES[move.quarters - 1]}"}
        for move in moves
    ]
    return {"turns": len(moves), "moves": format_moves(moves), "frames": frames}


def lesson_playback(solution: LayeredSolution) -> Json:
    """The moves are a learner's: regrips, and each sequence as it is remembered."""
    cube = solution.cube
    chapters: list[Json] = []
    steps: list[Json] = []
    frames: list[Json] = []
    for stage, instructions in teach(solution):
        chapters.append({"name": stage.name, "aim": stage.aim, "steps": len(instructions)})
        for step in instructions:
            frames += ({**frame, "step": len(steps)} for frame in _frames(cube, step))
            steps.append(
                {
                    "chapter": len(chapters) - 1,
                    "hold": step.hold,
                    "pieces": step.pieces,
                    "purpose": step.purpose,
                }
            )
            cube = step.after
    lesson = {"chapters": chapters, "steps": steps, "key": COORDINATES_KEY}
    return {**plain_playback(solution.moves), "frames": frames, "lesson": lesson}


def _frames(cube: Cube, step: Instruction) -> Iterator[Json]:
    """In each frame, `marked` is where the step's pieces are before the move."""
    held = step.after.apply(invert([move for move, _ in step.moves]))
    regrip = next(hold.rotations for hold in ORIENTATIONS if cube.held(hold) == held)
    worded = [*((move, "turn the whole cube") for move in regrip), *step.moves]
    moves = [move for move, _ in worded]
    for number, (move, words) in enumerate(worded):
        back = permutation(invert(moves[number:]))
        yield {"move": str(move), "words": words, "marked": [back[n] for n in step.marked]}
