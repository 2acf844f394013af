"""Work that is kept under the hash of everything it depends on, and done once by concurrent jobs."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

from ud_research.files import replacing, value_hash
from ud_research.training.engine import ranks
from ud_research.version import __version__


class Cache:
    def __init__(self, root: str | None) -> None:
        self.root = Path(root).expanduser() if root else user_cache_path("ud_research")

    def folder(self, kind: str, key: Any) -> Path:
        return self.root / kind / value_hash([__version__, key])

    def get(self, kind: str, key: Any, build: Callable[[Path], None]) -> Path:
        """The entry's folder. If it is missing, the first rank calls `build` to make it."""
        folder = self.folder(kind, key)

        def make() -> None:
            with lock(folder):
                if not folder.is_dir():
                    with replacing(folder) as partial:
                        build(partial)

        ranks.on_first(make)
        return folder


def lock(folder: Path) -> FileLock:
    folder.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(folder.with_suffix(".lock"))
