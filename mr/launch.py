"""The script that mrjob starts for each task of any job: `launch.py --job module:Class ...`."""

import pkgutil
import sys

if __name__ == "__main__":
    pkgutil.resolve_name(sys.argv[sys.argv.index("--job") + 1]).run()
