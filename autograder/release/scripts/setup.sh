#!/usr/bin/env bash
# Gradescope runs this once, to build its image. Its own tools need the system's Python as it is.
set -euo pipefail
umask 022 # a worker may run as another user

source=$(dirname "$(realpath "$0")")
prefix=${NUMGRADE_PREFIX:-/opt/numgrade}

if ! python3 -c 'import ctypes, pip; ctypes.CDLL("libseccomp.so.2")' 2>/dev/null; then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
    ca-certificates libseccomp2 python3-pip
fi

# uv takes the machine's Python @PYTHON@ if there is one, and otherwise installs it in the prefix.
python3 -m pip install --no-cache-dir --upgrade --target "$prefix/uv" 'uv>=0.8,<1'
export UV_PYTHON_INSTALL_DIR=$prefix/python UV_NO_CACHE=1
"$prefix/uv/bin/uv" venv --no-project --clear --python @PYTHON@ "$prefix/venv"
"$prefix/uv/bin/uv" pip install --python "$prefix/venv" --compile-bytecode \
  --requirements "$source/requirements.txt"

# Fail now if something is missing, and spare every run the making of Matplotlib's font list.
cd "$source"
"$prefix/venv/bin/python" -c \
  'import autograder.hosts.grading, autograder.sandbox.fork_server, matplotlib.pyplot, scipy.optimize'
