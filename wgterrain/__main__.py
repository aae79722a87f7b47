"""`python -m wgterrain`."""

import sys

from wgterrain.apps.main import main

if __name__ == "__main__":
    sys.exit(main())
