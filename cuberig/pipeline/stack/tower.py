"""The stack as it grows beside a rig, and the choice of pose that costs the rig least."""

from collections.abc import Mapping, Sequence
from statistics import mean

from cuberig.robot.planning.reorient import Way, ways_to_show
from cuberig.solver.model.orientation import ORIENTATIONS, Orientation
from cuberig.solver.stack.placement import poses, turned
from cuberig.solver.stack.puzzle import Faces, Puzzle, Sides, Stack


class Tower:
    """The choice among `stacks` stays open for as long as the cubes placed so far allow.

    A cube that is still to come is priced from `ways`: as it was entered or, if it may be loaded
    `any_way_round`, at the mean of the 24 ways that it can lie.
    """

    def __init__(
        self,
        puzzle: Puzzle,
        stacks: Sequence[Stack],
        ways: Mapping[Orientation, Way],
        any_way_round: bool,
    ) -> None:
        self.puzzle = puzzle
        self.stacks = list(stacks)
        self.placed: set[int] = set()
        self._prices: list[dict[Sides, float]] = []
        for cube in puzzle.cubes:
            lies = [turned(cube, held) for held in ORIENTATIONS] if any_way_round else [cube]
            options = [ways_to_show(lying, ways) for lying in lies]
            self._prices.append({s: mean(o[s].seconds for o in options) for s in poses(cube)})

    @property
    def waiting(self) -> list[int]:
        return [number for number in range(len(self.puzzle.cubes)) if number not in self.placed]

    def recognise(self, seen: Sequence[str | None]) -> tuple[int, Faces] | None:
        """Which cube shows these faces, and all six as it lies. None unless that is certain.

        One face may be unread. Of two cubes alike, one that is still waiting is preferred.
        """
        fits = {
            lying: number
            for number in (*self.placed, *reversed(self.waiting))
            for lying in (turned(self.puzzle.cubes[number], held) for held in ORIENTATIONS)
            if all(colour in (None, face) for colour, face in zip(seen, lying, strict=True))
        }
        if len(fits) != 1 or seen.count(None) > 1:
            return None
        [(lying, number)] = fits.items()
        return number, lying

    def cheapest(self, number: int, options: Mapping[Sides, Way]) -> Sides:
        """What this cube should show, given its quickest way to each thing that it can."""
        others = [other for other in self.waiting if other != number]

        def seconds(stack: Stack) -> float:
            return options[stack[number]].seconds + sum(self._prices[n][stack[n]] for n in others)

        return min(self.stacks, key=seconds)[number]

    def place(self, number: int, sides: Sides) -> None:
        self.placed.add(number)
        self.stacks = [stack for stack in self.stacks if stack[number] == sides]
