"""``python -m pylm``."""

import sys

from pylm.cli import main

if __name__ == "__main__":
    sys.exit(main())
