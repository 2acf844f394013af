"""The same as `ud-research evaluate`, from a checkout."""

import sys

from ud_research.cli.main import main

if __name__ == "__main__":
    main(["evaluate", *sys.argv[1:]])
