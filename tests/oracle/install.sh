#!/bin/bash
# Installs the programs to check: Debian's by apt (as root), and conda-forge's below PREFIX.
set -euo pipefail
prefix=$(realpath -m "${1:?usage: install.sh PREFIX}")
cd "$(dirname "$0")"

mapfile -t debian < <(grep -v '^#' debian.txt | xargs -n1)
if ! dpkg-query --status "${debian[@]}" >/dev/null 2>&1; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qqy --no-install-recommends "${debian[@]}"
fi

# Each package has an environment of its own, so that their dependencies cannot conflict.
mkdir -p "$prefix/bin"
while read -r package programs; do
    if [[ ! -d $prefix/$package/bin ]] &&
        ! micromamba create -qy -p "$prefix/$package" -c conda-forge "$package" </dev/null; then
        echo "$package could not be installed, so it will not be checked" >&2
        continue
    fi
    for program in $programs; do
        ln -sf "../$package/bin/$program" "$prefix/bin/"
    done
done < <(grep -v '^#' conda-forge.txt)
