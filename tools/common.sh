# shellcheck shell=bash
# Sourced by the scripts that set up and build the project. It moves to the project's root.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

folder=${ORIBI_BUILD_DIR:-build}

# packages GROUP: the names in that part of packages.txt.
packages() {
    awk -v group="[$1]" '/^\[/ { wanted = ($1 == group); next } wanted && NF && !/^#/ { print $1 }' tools/packages.txt
}

# install_packages GROUP: installs those that are missing, and needs no privilege if none is.
install_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian: assuming that the $1 packages of tools/packages.txt are installed." >&2
        return
    fi
    local package missing=() as_root=()
    for package in $(packages "$1"); do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "There is no sudo. As root, run: apt-get install ${missing[*]}" >&2
            exit 2
        fi
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# configure [CMAKE_OPTION...]: prepares $folder. One that exists keeps its compiler and generator.
configure() {
    install_packages build
    local first_time=()
    if [[ ! -f $folder/CMakeCache.txt ]]; then
        first_time=(-G Ninja -DCMAKE_C_COMPILER="${CC:-clang-22}" -DCMAKE_CXX_COMPILER="${CXX:-clang++-22}")
        [[ -n ${CXX:-} ]] || first_time+=("-DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld ${LDFLAGS:-}")
        if command -v ccache >/dev/null && [[ -w ${CCACHE_DIR:-${HOME:-}} ]]; then
            first_time+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
        fi
    fi
    cmake -S . -B "$folder" --log-level=WARNING "${first_time[@]}" "$@"
}

# build TARGET...
build() {
    cmake --build "$folder" --parallel "$(nproc)" --target "$@"
}

# run_tests [CTEST_OPTION...]
run_tests() {
    ctest --test-dir "$folder" --parallel "$(nproc)" --output-on-failure --no-tests=error --timeout 600 "$@"
}
