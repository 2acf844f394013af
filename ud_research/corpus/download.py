"""Fetching one release of a treebank."""

import gzip
import http.client
import logging
import shutil
import tarfile
import urllib.request
import zlib
from pathlib import Path, PurePosixPath

from ud_research.errors import InputError
from ud_research.files import replacing

log = logging.getLogger(__name__)

RELEASE_FILE = "RELEASE"


def download(url: str, folder: Path, release: str) -> None:
    """Unpack the top-level data, README and licence of the archive at `url`: all of it or nothing."""
    log.info("Downloading %s", url)
    try:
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
                raise EOFError("the archive holds no .conllu file")
            (partial / RELEASE_FILE).write_text(release, encoding="utf-8")
    except (OSError, EOFError, tarfile.TarError, zlib.error, http.client.HTTPException) as error:
        raise InputError(
            f"{folder.name} is not in {folder.parent}, and the download from {url} failed or was cut short "
            f"({error}). The ways out:\n"
            "  - check the treebank's name, data.release and the network, and run again;\n"
            "  - set UD_DATA to a folder that holds the treebank, or pass data.treebank=FOLDER;\n"
            "  - run +experiment=demo, which needs no download."
        ) from error
