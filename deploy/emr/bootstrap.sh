#!/bin/bash
# Gives a worker what our jobs import. The jobs' own code comes with each job.
#
#     bootstrap.sh [PYTHON]
#
# PYTHON is python_bin of mrjob.conf. If it is not there, a virtual environment is made for it.
# EMR runs this on every node; it serves as well for the nodes of a Spark or Hadoop cluster.
set -euo pipefail

python=${1:-/opt/alsoliked/bin/python}

if ! command -v "$python" > /dev/null; then
    if [[ $python != /*/bin/python* ]]; then
        echo "There is no $python, and no environment can be made for that name." >&2
        exit 1
    fi
    folder=${python%/bin/*}
    # Tasks run as another user than this script does.
    umask 022
    mkdir -p "$folder" 2> /dev/null || sudo install -d -m 755 -o "$(id -u)" "$folder"
    # Amazon Linux's own python3 is too old.
    if command -v dnf > /dev/null && ! command -v python3.11 > /dev/null; then
        sudo dnf install -y python3.11
    fi
    "$(command -v python3.11 || command -v python3)" -m venv "$folder"
fi

"$python" -m pip install --disable-pip-version-check --quiet --only-binary :all: \
    "beautifulsoup4>=4.13" \
    "boto3>=1.36" \
    "numba>=0.62" \
    "numpy>=2.0" \
    "pandas>=2.2" \
    "pyarrow>=21" \
    "scipy>=1.13" \
    "xxhash>=3.4" \
    "standard-distutils; python_version >= '3.12'" \
    "standard-pipes; python_version >= '3.13'"
