#!/usr/bin/env bash
# Where nextpnr is missing, unpacks Debian testing's packages of it and of Project X-Ray into
# build/xc7, with the libraries that they need, and links the programs into .venv/bin.
# apt keeps its state there too, so the system is not changed and root is not needed.
set -euo pipefail
cd "$(dirname "$0")/.."

readonly FOLDER=$PWD/build/xc7
readonly KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg
readonly PACKAGES=(nextpnr-himbaechel-xilinx{,-chipdb} prjxray{,-database})
readonly PROGRAMS=(bitread xc7frames2bit nextpnr-himbaechel-xilinx)

say() { echo "setup: $*" >&2; }

if PATH=$PATH:.venv/bin command -v nextpnr-himbaechel-xilinx >/dev/null; then exit; fi
if [[ $(uname -sm) != "Linux x86_64" || ! -e $KEYRING ]] || ! command -v apt-get >/dev/null; then
  say "fetching nextpnr needs x86-64 Linux, apt-get and the package debian-archive-keyring."
  say "Without it nothing can be placed and routed, and the tests that need it will skip."
  exit
fi

# The system's own Debian mirror, if it has one.
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)

say "fetching nextpnr and Project X-Ray from Debian testing into build/xc7"
rm -rf "$FOLDER"
apt=$FOLDER/apt
mkdir -p "$apt"/{lists/partial,archives/partial,empty} "$FOLDER/bin" .venv/bin
touch "$apt/status"
echo "deb [signed-by=$KEYRING] ${mirror:-http://deb.debian.org/debian} testing main" >"$apt/sources.list"
# Read after the system's settings, so that its proxy holds and its hooks do not run.
printf '#clear APT::Update;\n' >"$apt/apt.conf"
apt_get=(apt-get -qq -c "$apt/apt.conf" -o Dir::State="$apt" -o Dir::State::status="$apt/status"
  -o Dir::Cache="$apt" -o Dir::Etc::SourceList="$apt/sources.list"
  -o Dir::Etc::SourceParts="$apt/empty" -o Dir::Etc::Preferences="$apt/status"
  -o Dir::Etc::PreferencesParts="$apt/empty" -o APT::Default-Release= -o Acquire::Languages=none
  -o APT::Sandbox::User="$(id -un)")
"${apt_get[@]}" --error-on=any update >&2
"${apt_get[@]}" install --download-only --yes --no-install-recommends "${PACKAGES[@]}" >&2
for package in "$apt"/archives/*.deb; do dpkg-deb --extract "$package" "$FOLDER"; done
rm -rf "$apt"
ln -s usr/share "$FOLDER/share"

# Each program starts through testing's own loader. nextpnr comes last: it marks a whole set.
for name in "${PROGRAMS[@]}"; do
  cat >"$FOLDER/bin/$name" <<'END'
#!/bin/sh
self=$(readlink -f "$0")
usr=${self%/bin/*}/usr
libraries=$usr/lib/x86_64-linux-gnu
PYTHONHOME=$usr exec "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries" \
  "$usr/bin/${self##*/}" "$@"
END
  chmod +x "$FOLDER/bin/$name"
  ln -sf "../../build/xc7/bin/$name" .venv/bin/
done
