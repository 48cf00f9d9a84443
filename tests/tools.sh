# shellcheck shell=bash
# Functions that install what the test scripts need. Source it.

tool_cache="${XDG_CACHE_HOME:-$HOME/.cache}"

say() {
    echo "$0: $*" >&2
}

# install_debian_packages PACKAGE...
install_debian_packages() {
    if ! command -v apt-get >/dev/null; then
        say "there is no apt-get here; the tests need your system's equivalents of: $*"
        return
    fi
    local missing=() package
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q)
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    if ! { "${apt[@]}" update && "${apt[@]}" install -y --no-install-recommends "${missing[@]}"; }; then
        say "could not install these packages, which the tests need: ${missing[*]}"
        exit 1
    fi
}

# install_conda_packages FOLDER PACKAGE...
install_conda_packages() {
    if ! micromamba create -y -q -p "$1" --override-channels -c conda-forge "${@:2}"; then
        say "could not install ${*:2} from conda-forge into $1"
        exit 1
    fi
}

# Makes `cargo` one that can build for a target: the user's own if it can, or else conda-forge's.
use_rust_for() {
    local target=$1 version=1.93.1 targets=(aarch64-linux-android aarch64-unknown-linux-gnu)
    local folder="$tool_cache/glslate-rust-$version"
    [[ -d $(rustc --print target-libdir --target "$target") ]] && return
    if [[ ! -x $folder/bin/cargo || ! -d $folder/lib/rustlib/$target ]]; then
        if ! command -v micromamba >/dev/null; then
            say "Rust's standard library for $target is missing: run \`rustup target add $target\`, or install micromamba"
            exit 1
        fi
        local libraries=("${targets[@]/#/rust-std-}")
        install_conda_packages "$folder" "rust=$version" "${libraries[@]/%/=$version}"
    fi
    export PATH="$folder/bin:$PATH"
}

# Debian's glslang and spirv-tools are from 2023, and let invalid layouts through.
use_current_validators() {
    local folder="$tool_cache/glslate-test-tools"
    export PATH="$folder/bin:$PATH"
    [[ -x $folder/bin/spirv-val && -x $folder/bin/glslangValidator ]] && return
    if command -v micromamba >/dev/null; then
        install_conda_packages "$folder" "glslang>=16" "spirv-tools>=2025"
    else
        say "micromamba is missing, so current glslang and spirv-tools cannot be installed from conda-forge."
        say "Going on with those on PATH, which may miss faults. Install micromamba for the full check."
    fi
}
