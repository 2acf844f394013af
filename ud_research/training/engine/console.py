"""What a training process prints."""

import logging
import sys
import warnings

from tqdm import tqdm

from ud_research.model.encoders import quiet_transformers
from ud_research.training.engine import ranks

# Lightning's advice about things that are done on purpose here.
_ADVICE = (
    ".*does not have many workers",
    ".*resuming from a checkpoint that ended before the epoch ended",
    ".*smaller than the logging interval",
    r".*module\(s\) in eval mode",
    ".*`broadcast_buffers` is deprecated",  # its successor is not in torch 2.11
    ".*GPU available but not used",
    ".*LeafSpec",
    ".*sync_dist=True",  # every rank has the same dev scores
)


class _AboveTheBar(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tqdm.write(self.format(record), file=sys.stderr)


def configure_console() -> None:
    logger = logging.getLogger("ud_research")
    logger.setLevel(logging.ERROR if ranks.rank() else logging.INFO)
    logger.handlers, logger.propagate = [_AboveTheBar()], False
    for library in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(library).setLevel(logging.WARNING)
    quiet_transformers()
    for message in _ADVICE:
        warnings.filterwarnings("ignore", message)
