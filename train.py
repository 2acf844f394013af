"""The same as `ud-research train`, from a checkout."""

import sys

from ud_research.cli.main import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
