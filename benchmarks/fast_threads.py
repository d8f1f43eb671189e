"""How much more work several threads do than one, in the same wall time. Needs an idle machine.

python -m benchmarks.fast_threads [--count N] [--file STATES] [--threads N] [--time-ms N]
"""

import time
from collections import Counter, defaultdict

from benchmarks.support.inputs import cube_parser, cubes_for
from benchmarks.support.searching import summary
from cuberig.common.cancel import CancelToken
from cuberig.pipeline.listener import JobListener
from cuberig.solver.model.geometry import FACES
from cuberig.solver.twophase.cost_model import turn_count_model
from cuberig.solver.twophase.search import Search, load_tables


def main() -> None:
    parser = cube_parser(__doc__, 50)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--time-ms", type=int, default=100)
    arguments = parser.parse_args()
    tables, cubes = load_tables(JobListener()), cubes_for(arguments)
    nodes = Counter[int]()
    busy, turns = defaultdict[int, float](float), defaultdict[int, list[int]](list)
    # The two take turns, so that any other load on the machine falls on both.
    for cube in cubes:
        for threads in (1, arguments.threads):
            search = Search(tables, turn_count_model(FACES), cube, threads)
            start = time.process_time()
            search.run(lambda _: arguments.time_ms / 1000, CancelToken())
            busy[threads] += time.process_time() - start
            moves = search.best
            if moves is None or not cube.apply(moves).is_solved:
                raise SystemExit(f"Wrong solution for {cube.facelets}")
            nodes[threads] += search.nodes
            turns[threads].append(len(moves))
    seconds = len(cubes) * arguments.time_ms / 1000
    for threads, count in nodes.items():
        print(
            f"--threads {threads}: {count / seconds / 1e6:.1f} million nodes a second, "
            f"{busy[threads] / seconds:.2f} cores busy; turns: {summary(turns[threads])}"
        )
    print(f"ratio {nodes[arguments.threads] / nodes[1]:.2f} in work")


if __name__ == "__main__":
    main()
