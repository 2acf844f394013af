"""Fetching one release of a treebank."""

import gzip
import http.client
import logging
import shutil
import tarfile
import time
import urllib.error
import urllib.request
import zlib
from pathlib import Path, PurePosixPath

from ud_research.errors import InputError
from ud_research.files import file_hash, replacing

log = logging.getLogger(__name__)

RELEASE_FILE = "RELEASE"
_HASHES = ".sha256"  # of the files as they came
_PAUSES = (1, 3, 9)  # seconds before each further try


def download(url: str, folder: Path, release: str) -> None:
    """Unpack the top-level data, README and licence of the archive at `url`: all of it or nothing."""
    log.info("Downloading %s", url)
    for pause in (*_PAUSES, None):
        try:
            return _unpack(url, folder, release)
        except (OSError, EOFError, tarfile.TarError, zlib.error, http.client.HTTPException, InputError) as error:
            if pause is None or _is_lasting(error):
                raise InputError(
                    f"{folder.name} is not in {folder.parent}, and the download from {url} failed or was cut short "
                    f"({error}). The ways out:\n"
                    "  - check the treebank's name, data.release and the network, and run again;\n"
                    "  - set UD_DATA to a folder that holds the treebank, or pass data.treebank=FOLDER;\n"
                    "  - run +experiment=demo, which needs no download."
                ) from error
            log.warning("The download failed (%s). Trying again in %d s.", error, pause)
            time.sleep(pause)


def is_as_downloaded(folder: Path, sha256: str) -> bool:
    return (folder / _HASHES).is_file() and sha256 in (folder / _HASHES).read_text(encoding="utf-8").split()


def _is_lasting(error: Exception) -> bool:
    if isinstance(error, urllib.error.HTTPError):
        return error.code < 500 and error.code not in (408, 429)
    return isinstance(error, InputError)


def _unpack(url: str, folder: Path, release: str) -> None:
    with (
        replacing(folder) as partial,
        urllib.request.urlopen(url, timeout=30) as response,
        gzip.open(response) as unzipped,
        tarfile.open(fileobj=unzipped, mode="r|") as archive,
    ):
        partial.mkdir()
        for member in archive:
            path = PurePosixPath(member.name)
            wanted = path.suffix == ".conllu" or path.stem in ("README", "LICENSE")
            if wanted and member.isfile() and len(path.parts) == 2 and (source := archive.extractfile(member)):
                with (partial / path.name).open("wb") as target:
                    shutil.copyfileobj(source, target)
        unzipped.read()  # gzip checks length and checksum at the very end
        if not any(partial.glob("*.conllu")):
            raise InputError("the archive holds no .conllu file")
        (partial / RELEASE_FILE).write_text(release, encoding="utf-8")
        (partial / _HASHES).write_text("\n".join(map(file_hash, partial.glob("*.conllu"))), encoding="utf-8")
