#!/usr/bin/env bash
# Makes the environment in which the tests run the real pynq package, whose pins clash with ours.
# Usage: scripts/pynq-environment.sh [3.0.1|3.1.2|4.0.0 [FOLDER]]
# The default is 3.0.1, as on the boards, where a Python 3.10 is at hand, and otherwise 3.1.2.
set -euo pipefail
cd "$(dirname "$0")/.."

say() { echo "pynq-environment: $*" >&2; }

# Prints the first interpreter that can make an environment and is one of these versions.
find_python() {
  local version python
  for version in "$@"; do
    for python in "python$version" "${PYENV_ROOT:-$HOME/.pyenv}/versions/$version".*/bin/python \
      .venv/bin/python python3; do
      if "$python" -c "import ensurepip, sys; sys.exit(not sys.version.startswith('$version.'))" \
        2>/dev/null; then
        echo "$python"
        return
      fi
    done
  done
  return 1
}

release=${1:-$(find_python 3.10 >/dev/null && echo 3.0.1 || echo 3.1.2)}
folder=${2:-build/pynq-environment}
packages=("pynq==$release" asn1crypto click rich tomli pytest "setuptools<=80")
# The first three are as on the 3.0 and 3.1 images.
pynq_3=(jsonschema==4.9.0 pyrsistent==0.18.1 python-dateutil==2.8.2 "pycparser<3")
case $release in
  3.0.1)
    versions=(3.10)
    packages+=(pynqmetadata==0.1.2 pynqutils==0.1.1 pydantic==1.9.1 numpy==1.21.5 ipython==8.4.0
      matplotlib==3.5.1 "${pynq_3[@]}")
    ;;
  3.1.2) versions=(3.10 3.11 3.12) packages+=("${pynq_3[@]}") ;;
  4.0.0) versions=(3.12 3.11) packages+=(jsonschema python-dateutil) ;;
  *)
    echo "usage: scripts/pynq-environment.sh [3.0.1|3.1.2|4.0.0 [FOLDER]]" >&2
    exit 2
    ;;
esac

stamp=$folder/packages.txt
if [[ -f $stamp && $(<"$stamp") == "${packages[*]}" ]] && "$folder/bin/python" -c "" 2>/dev/null; then
  exit
fi
if ! python=$(find_python "${versions[@]}"); then
  # pynq wants NumPy 1, which has no build for a later Python. The rest of the suite can still run.
  say "pynq $release needs one of Python ${versions[*]}, so its tests will be skipped"
  exit
fi
if [[ -e $folder && ! -f $folder/pyvenv.cfg ]]; then
  say "$folder exists and is no virtual environment; name another folder"
  exit 2
fi
say "installing pynq $release in $folder"
"$python" -m venv --clear "$folder"
"$folder/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile "${packages[@]}"
echo "${packages[*]}" >"$stamp"
