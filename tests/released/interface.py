"""Describe the public interface as data, so that it can be compared with a release's.

interface.json is this description of the last release. To pin a new release, run
`python -m tests.released.interface` on it. Never edit or regenerate the file to make a test pass.
"""

import inspect
import io
import json
import os
import shlex
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from PIL import Image
from typer.main import get_command

import cuberig
from cuberig.cli.app import app, execute
from tests.support import face_pictures, letters, save_pictures, scrambled, seeded_cube
from tests.vision.stack.support import row_photo

PINNED = Path(__file__).with_name("interface.json")
CUBE, SOLVED = seeded_cube(9), scrambled("").facelets
QUICK = "--method layered"
SIM = f"run --rig six-stepper {QUICK} --port"
TWO_CUBES = "red,red,blue,red,blue,red red,blue,blue,blue,blue,red"

# Each runs in a folder that `lay_out` has filled. Commands joined by ; share their stored files.
COMMAND_LINES = [
    "scan photos",
    "scan photos --solve",
    "scan photos --order URFDLB --not-mirrored --save new.json --debug debug; scan new.json",
    "scan photos/1.jpg",
    "scan ambiguous",
    "scan ambiguous --pick 2",
    "scan ambiguous --pick 99",
    "scan mirrored",
    "scan mirrored --mirrored",
    "scan photos --order ULFRBD",
    "scan photos --order UUFRBD",
    "scan photos --fix 1:1,1=red --fix 1:1,2=blue",
    "scan photos --fix 1:1,1=mauve",
    "scan photos/1.jpg --fix 4:1,1=red",
    "scan photos --fix nonsense",
    "scan photos stale.jpg",
    "scan photos --save list.json",
    "scan blank.png",
    "scan missing.jpg",
    "scan empty",
    "scan list.json",
    "scan newer.json",
    "scan broken.json",
    "scan 0",
    "scan --camera nonsense --no-window --timeout 1",
    "scan",
    "detect photos/1.jpg blank.png missing.jpg",
    f"solve {CUBE.facelets} --max-moves 22 --threads 1",
    "solve --scramble R --explain --first white",
    f"solve --scramble R {QUICK} --goal checkerboard",
    "solve --scramble 'R U F' --max-moves 2 --time-ms 10",
    f"solve --file states.txt {QUICK}",
    f"solve {letters(CUBE)} --order ULFRBD",
    "solve UUU",
    "solve 'top: UUUUUUUUU'",
    "solve --scramble Q",
    "solve --scramble R --goal nonsense",
    "solve --scramble R --method quick",
    "solve --file missing.txt",
    "solve --file empty.txt",
    "solve --file blank.png",
    "solve --nonsense",
    "plan --rig cubotino --scramble R --time-ms 0",
    f"plan --rig cubotino {CUBE.facelets} {QUICK} --max-moves 5",
    "plan --rig nonsense --scramble R",
    "plan --rig states.txt --scramble R",
    "plan --rig large.toml --scramble R",
    f"{SIM} sim:// --scramble R",
    f"{SIM} sim:// --scan photos",
    f"{SIM} sim:// --scan ambiguous",
    f"{SIM} sim:// --scan blank.png",
    f"{SIM} sim:// --file states.txt",
    f"{SIM} sim:// --camera sim:// --camera sim://",
    f"{SIM} sim:// --camera 0 --scramble R",
    f"{SIM} sim://?slip=1 --scramble R",
    f"{SIM} sim://?jam=1 --scramble R",
    f"{SIM} sim://?lose=1 --scramble R",
    f"{SIM} sim://?reset=3 {CUBE.facelets}",
    f"{SIM} sim://?unplug=3 {CUBE.facelets}; {SIM} sim:// --resume; {SIM} sim:// --resume --pick 1",
    f"{SIM} sim:// --resume",
    f"{SIM} missing-port --yes --scramble R",
    f"run --rig two-gripper {QUICK} --port missing-port --yes --scramble R",
    f"run --rig two-gripper {QUICK} --dry-run --scramble R",
    f"run --rig own-sketch {QUICK} --port auto --scramble R",
    f"run --rig own-sketch {QUICK} --port sim://?lose=1 --scramble R",
    "run --rig cubotino --port sim:// --camera sim:// --camera sim://",
    "run --rig cubotino --scramble R",
    f"scramble --seed 1 --count 2 {QUICK}",
    f"scramble --rig six-stepper {QUICK}",
    f"scramble --rig six-stepper {QUICK} --port sim:// --yes",
    "scramble --port sim://",
    "stack",
    "stack --all --method recursive",
    "stack --up-to-symmetry",
    "stack --count --time-ms 60000",
    "stack RRRRRR GBYGBY RGRGRG YBGYBG --obstacle",
    "stack RBGYB",
    "stack RBGYBY RRRRRR",
    "stack --file empty.txt",
    "stack --file header.csv",
    "stack --scan faces --cubes 2",
    "stack --scan doubtful",
    "stack --scan blank.png",
    "stack --camera nonsense --no-window --timeout 1",
    "stack --camera 0 --cubes 99",
    "stack --check row.png --cubes 3",
    "stack --check row.png",
    "stack --check row.png --cubes 5",
    "stack --check blank.png",
    f"stack {TWO_CUBES} --rig two-gripper --port sim://",
    f"stack {TWO_CUBES} --rig cubotino --port sim:// --camera sim://",
    "stack RRRRRR RRRRRG --rig cubotino --port sim://",
    "stack --rig six-stepper --port sim://",
    f"demo --seed 1 {QUICK}",
    "demo --seed 1 --puzzle stack",
    "tables",
    "doctor --port missing-port",
]


def lay_out(folder):
    pictures = face_pictures(CUBE.colours)
    save_pictures(pictures, folder / "photos")
    save_pictures([picture[:, ::-1] for picture in pictures], folder / "mirrored")
    ambiguous = scrambled("M2 U M2 U2 M2 U M2 D2")
    save_pictures(face_pictures(ambiguous.colours), folder / "ambiguous")
    Image.fromarray(face_pictures(seeded_cube(10).colours)[0]).save(folder / "stale.jpg")
    Image.new("RGB", (64, 64)).save(folder / "blank.png")
    sides = ["red", "green", "blue"], ["blue", "red", "green"]
    Image.fromarray(row_photo(*sides, 2)).save(folder / "row.png")
    colours = TWO_CUBES.replace(" ", ",").split(",")
    for name, ninth in (("faces", colours[8]), ("doubtful", "#82288c")):
        (folder / name).mkdir()
        for number, colour in enumerate([*colours[:8], ninth, *colours[9:]]):
            Image.new("RGB", (90, 60), colour).save(folder / name / f"{number}.png")
    (folder / "empty").mkdir()
    for name, text in {
        "states.txt": f"{CUBE.facelets}\nR{SOLVED[1:]}\n",
        "empty.txt": "",
        "large.toml": "#" * 200_000,
        "header.csv": "front,back,left\nR,R,R,R,R,R\n",
        "list.json": "[1]",
        "newer.json": '{"kind": "cuberig scan", "format": 99}',
        "broken.json": '{"kind": "cuberig scan", "format": 1}',
    }.items():
        (folder / name).write_text(text)


def fields_of(value, path=""):
    """Each field's path and JSON type. Error codes and scan statuses are given by value."""
    if isinstance(value, dict):
        return {f for key, item in value.items() for f in fields_of(item, f"{path}.{key}")}
    if isinstance(value, list):
        return {f"{path}: list"}.union(*(fields_of(item, f"{path}[]") for item in value))
    if path in (".error.code", ".status", ".checked_by", ".method") or value is None:
        return {f"{path} = {value}"}
    return {f"{path}: {'number' if type(value) in (int, float) else type(value).__name__}"}


def describe_command_line(line):
    described = []
    for command in line.split(";"):
        with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()):
            with patch("sys.stdin", io.StringIO()):
                status = execute([*shlex.split(command), "--json"])
            answers = [json.loads(answer) for answer in out.getvalue().splitlines()]
        described.append({"status": status, "lines": [sorted(fields_of(a)) for a in answers]})
    return described


def describe_options(command=None, name="cuberig"):
    """For each command, a line for each way to spell each of its parameters."""
    command = command or get_command(app)
    lines = []
    for parameter in command.params:
        is_flag = getattr(parameter, "is_flag", False)
        takes = "nothing" if is_flag else "many" if parameter.nargs < 0 else "a value"
        traits = f"takes {takes}, default {parameter.default}"
        traits += ", repeats" * parameter.multiple + ", required" * parameter.required
        spellings = [*parameter.opts, *parameter.secondary_opts]
        lines += [f"{s if s.startswith('-') else 'ARGUMENT'} {traits}" for s in spellings]
    described = {name: sorted(lines)}
    for word, inner in getattr(command, "commands", {}).items():
        described |= describe_options(inner, f"{name} {word}")
    return described


def describe_name(name):
    """Its parameters, and for a class its public bases, members and fields."""
    value = getattr(cuberig, name)
    if name == "SolveOptions":
        return sorted(f"key {key}" for key in value.__optional_keys__)
    lines = describe_call(value, "")
    if isinstance(value, type):
        bases = (*cuberig.__all__, "ValueError", "Exception")
        lines += [f"is a {base.__name__}" for base in value.__mro__[1:] if base.__name__ in bases]
        sample = value("code", "message") if issubclass(value, Exception) else value
        for member in {*vars(sample), *getattr(value, "__dataclass_fields__", ())}:
            if not member.startswith("_"):
                lines += [f"has {member}", *describe_call(getattr(sample, member, None), member)]
    return sorted(lines)


def describe_call(function, name):
    lines = []
    parameters = inspect.signature(function).parameters if callable(function) else {}
    for place, parameter in enumerate(parameters.values()):
        is_positional = parameter.kind < parameter.KEYWORD_ONLY
        default = "required" if parameter.default is parameter.empty else repr(parameter.default)
        kind = parameter.kind.name + f" {place}" * is_positional
        lines.append(f"{name}({parameter.name}): {kind}, {default}")
    return lines


def main():
    with TemporaryDirectory() as folder, chdir(folder):
        lay_out(Path(folder))
        answers = {}
        for number, line in enumerate(COMMAND_LINES):
            os.environ["XDG_STATE_HOME"] = f"{folder}/state-{number}"
            answers[line] = describe_command_line(line)
    pinned = {
        "names": {name: describe_name(name) for name in cuberig.__all__},
        "options": describe_options(),
        "answers": answers,
    }
    # An entry to a line keeps the file short and its changes readable.
    parts = (
        f'"{part}": {{\n'
        + ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
        + "\n}"
        for part, entries in pinned.items()
    )
    PINNED.write_text("{" + ",\n".join(parts) + "}\n")


if __name__ == "__main__":
    main()
