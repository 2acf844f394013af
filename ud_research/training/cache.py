"""Work that is kept under the hash of everything it depends on, and done once by concurrent jobs."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

from ud_research.files import folder_hash, replacing, value_hash, write_text
from ud_research.training.engine import ranks
from ud_research.version import __version__

log = logging.getLogger(__name__)


class Cache:
    """An entry is a folder. Its seal, the hash of its files, lies beside it, since entries are copied into runs."""

    def __init__(self, root: str | None) -> None:
        self.root = Path(root).expanduser() if root else user_cache_path("ud_research")

    def folder(self, kind: str, key: Any) -> Path:
        return self.root / kind / value_hash([__version__, key])

    def get(self, kind: str, key: Any, build: Callable[[Path], None]) -> Path:
        """The entry's folder. Unless it is whole, the first rank calls `build` to make it."""
        ranks.on_first(lambda: self.get_alone(kind, key, build))
        return self.folder(kind, key)

    def get_alone(self, kind: str, key: Any, build: Callable[[Path], None]) -> Path:
        """The same without the other ranks: whichever process comes first makes it."""
        with lock(folder := self.folder(kind, key)):
            if not self.is_whole(folder):
                with self.filling(folder) as partial:
                    build(partial)
        return folder

    @staticmethod
    def is_whole(folder: Path) -> bool:
        """Whether the entry is there, just as it was made. Hold its `lock`."""
        if not folder.is_dir():
            return False
        if _seal(folder).is_file() and _seal(folder).read_bytes() == folder_hash(folder).encode():
            return True
        log.warning("The cache entry %s is not as it was made, so it is made again.", folder)
        return False

    @staticmethod
    @contextmanager
    def filling(folder: Path) -> Iterator[Path]:
        """Yield the path at which to make a folder, which then becomes the entry. Hold its `lock`."""
        with replacing(folder) as partial:
            yield partial
            write_text(_seal(folder), folder_hash(partial))


def lock(folder: Path) -> FileLock:
    folder.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(folder.with_suffix(".lock"))


def _seal(folder: Path) -> Path:
    return folder.with_suffix(".seal")
