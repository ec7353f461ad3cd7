"""`python -m spin_env`, the same as `spin-env`."""

import sys

from spin_env.experiments.cli import main

if __name__ == "__main__":
    sys.exit(main())
