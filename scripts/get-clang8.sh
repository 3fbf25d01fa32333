#!/usr/bin/env bash
# Puts conda-forge's clang 8 in build/clang8. The tests take it for the clang 7 inside Vitis HLS.
set -euo pipefail
cd "$(dirname "$0")/.."

readonly FOLDER=$PWD/build/clang8
say() { echo "get-clang8: $*" >&2; }

if command -v clang-8 >/dev/null || [[ -x $FOLDER/bin/clang-8 ]]; then exit; fi
for conda in micromamba mamba conda; do
  if command -v "$conda" >/dev/null; then
    say "installing clang 8 in build/clang8"
    exec "$conda" create --yes --quiet --prefix "$FOLDER" --override-channels -c conda-forge clangxx=8
  fi
done
say "there is no micromamba, mamba or conda to install clang 8, so its tests will be skipped"
