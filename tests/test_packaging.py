import shutil
import subprocess
import sys
import zipfile

from tests.support import ROOT

INSTALLED_AS = {
    "cuberig": "cuberig",
    "common": "cuberig/common",
    "configs": "cuberig/configs",
    "firmware": "cuberig/firmware",
    "robot": "cuberig/robot",
    "solver": "cuberig/solver",
    "vision": "cuberig/vision",
}


def test_the_wheel_holds_exactly_the_tree(tmp_path):
    # Built without the symlinks, as from a clone on Windows.
    source = tmp_path / "source"
    for folder in INSTALLED_AS:
        links = INSTALLED_AS if folder == "cuberig" else ()
        skipped = shutil.ignore_patterns("__pycache__", *links)
        shutil.copytree(ROOT / folder, source / folder, ignore=skipped)
    expected = {
        f"{target}/{path.relative_to(source / folder).as_posix()}"
        for folder, target in INSTALLED_AS.items()
        for path in (source / folder).rglob("*")
        if path.is_file()
    }
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True)

    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected


def test_the_layered_solver_loads_no_heavy_library():
    program = (
        "import sys; from cuberig.cli.app import execute;"
        "execute(['solve', '--method', 'layered', '--scramble', 'R']);"
        "print('heavy:', sorted({'cv2', 'numpy', 'scipy', 'serial'} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.endswith("heavy: []\n")
