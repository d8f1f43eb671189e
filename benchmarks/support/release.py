"""An earlier commit's modules, imported beside today's so that both can be timed in one run."""

import importlib
import io
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

RELEASE = "836f61c"


@contextmanager
def modules_at(commit: str, *names: str) -> Iterator[list[ModuleType]]:
    """They can be used afterwards too, once they have imported and compiled all that they need."""
    archive = subprocess.run(
        ["git", "archive", "--format=zip", commit],
        cwd=Path(__file__).parents[2],
        stdout=subprocess.PIPE,
        check=True,
    )
    ours = {name: sys.modules.pop(name) for name in list(sys.modules) if _is_cuberig(name)}
    with TemporaryDirectory() as folder:
        zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(folder)
        # The top-level folders install as parts of the package.
        sys.modules["cuberig"] = package = ModuleType("cuberig")
        package.__path__ = [folder]
        modules = [importlib.import_module(name) for name in names]
        if not all(Path(module.__file__ or "").is_relative_to(folder) for module in modules):
            raise ImportError(f"The modules of {commit} are shadowed by installed ones.")
        yield modules
    for name in list(filter(_is_cuberig, sys.modules)):
        del sys.modules[name]
    sys.modules.update(ours)


def _is_cuberig(name: str) -> bool:
    return name.partition(".")[0] == "cuberig"
