#!/bin/sh
# Installs what is missing for the named jobs: build, windows, vscode, web, test, bench or lint.
#
# Packages come from Debian. Where micromamba exists, lavapipe, SPIRV-Tools and glslang come from
# conda-forge instead, into build/tools, because Debian's are years older. Dawn comes from
# npm, into build/dawn. A vkd3d that reads DXIL is unpacked from Debian unstable into build/vkd3d.
# What package.json lists goes into node_modules.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
tools=$root/build/tools
packages=
needs_vulkan_tools=false
needs_node_modules=false
needs_dawn=false
needs_neovim=false
needs_sdl=false
needs_vkd3d=false

want_program() {
    command -v "$1" >/dev/null || packages="$packages $2"
}

want_packages() {
    for package; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            packages="$packages $package"
    done
}

want_node_modules() {
    want_program node nodejs
    want_program npm npm
    needs_node_modules=true
}

install_from_conda_forge() {
    [ -x "$tools/bin/spirv-val" ] && return
    command -v micromamba >/dev/null || return 1
    echo "Installing lavapipe, SPIRV-Tools and glslang from conda-forge into $tools"
    # The lists of skips and known failures in tests/ describe this release of the driver.
    micromamba create --yes --quiet --prefix "$tools" --channel conda-forge \
        mesa-lavapipe=26.2 spirv-tools glslang
}

# Debian 12 has no SDL 3. It gets a folder of its own, so that its libraries hide none of the system's.
install_sdl() {
    sdl=$(dirname "$tools")/sdl
    if [ ! -e "$sdl/include/SDL3" ] && command -v micromamba >/dev/null; then
        echo "Installing SDL 3 from conda-forge into $sdl"
        micromamba create --yes --quiet --prefix "$sdl" --channel conda-forge sdl3
    fi
}

install_from_debian() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian. If the build fails, install the equivalents of:$packages" >&2
        return
    fi
    echo "Installing$packages"
    as_root=
    [ "$(id -u)" = 0 ] || as_root=sudo
    $as_root apt-get update -qq
    # shellcheck disable=SC2086
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
        $packages >/dev/null
}

install_node_modules() {
    installed=$root/node_modules/.installed-lock.json
    cmp -s "$root/package-lock.json" "$installed" && return
    echo "Installing the packages of package.json from npm into $root/node_modules"
    npm ci --loglevel error --prefix "$root" >/dev/null
    cp "$root/package-lock.json" "$installed"
}

# Debian's is too old for the lines in the manual.
install_neovim() {
    if [ ! -x "$root/build/nvim/bin/nvim" ] && command -v micromamba >/dev/null; then
        echo "Installing Neovim from conda-forge into $root/build/nvim"
        micromamba create --yes --quiet --prefix "$root/build/nvim" --channel conda-forge \
            nvim=0.12 || echo "There is no Neovim, so its test will be skipped." >&2
    fi
}

install_dawn() {
    dawn=$(dirname "$tools")/dawn
    [ -d "$dawn/node_modules/webgpu" ] && return
    echo "Installing Dawn from npm into $dawn"
    mkdir -p "$dawn"
    npm install --silent --ignore-scripts --no-save --no-package-lock --prefix "$dawn" webgpu@0.6.2
}

# Works in the current folder, with package lists of its own, so the system stays as it is. The
# library needs the C library of its own release.
unpack_vkd3d() {
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -1)
    [ -n "$mirror" ] && mkdir -p lists/partial || return 1
    echo "deb $mirror sid main" >sid.list
    set -- -qq -o "Dir::Etc::sourcelist=$PWD/sid.list" -o Dir::Etc::sourceparts=- \
        -o "Dir::State::lists=$PWD/lists" -o "Dir::Cache=$PWD"
    apt-get "$@" update || return 1
    apt-get "$@" download libvkd3d-shader1/sid libvkd3d-headers/sid libc6/sid || return 1
    for archive in *.deb; do
        dpkg-deb --extract "$archive" unpacked || return 1
    done
    dpkg-deb --field libvkd3d-shader1_*.deb Version >unpacked/version
}

install_vkd3d() {
    vkd3d=$(dirname "$tools")/vkd3d
    if [ ! -e "$vkd3d/version" ]; then
        echo "Unpacking vkd3d from Debian unstable into $vkd3d"
        rm -rf "$vkd3d" "$vkd3d.download"
        mkdir -p "$vkd3d.download"
        if (cd "$vkd3d.download" && unpack_vkd3d); then
            mv "$vkd3d.download/unpacked" "$vkd3d"
        fi
        rm -rf "$vkd3d.download"
    fi
    if [ -e "$vkd3d/version" ]; then
        echo "DXIL runs through vkd3d $(cat "$vkd3d/version")"
    else
        echo "There is no vkd3d that reads DXIL, so the tests validate DXIL but do not run it." >&2
    fi
}

for job; do
    case $job in
    build)
        want_program cc gcc
        want_program musl-gcc musl-tools
        want_program cmake cmake
        want_program ninja ninja-build
        want_packages libc6-dev spirv-headers libpng-dev libassimp-dev directx-headers-dev
        want_packages libjsmn-dev
        ;;
    windows)
        want_program x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64-win32
        want_program i686-w64-mingw32-gcc gcc-mingw-w64-i686-win32
        ;;
    vscode)
        want_node_modules
        ;;
    web)
        want_program python3 python3
        want_packages clang-19 lld-19 wasi-libc libclang-rt-19-dev-wasm32
        want_node_modules
        ;;
    test)
        want_program python3 python3
        want_program pkg-config pkg-config
        want_program c++ g++
        want_program x86_64-w64-mingw32-g++ g++-mingw-w64-x86-64-win32
        want_packages llvm-19-dev clang-19
        want_packages libcmocka-dev libglib2.0-dev libmojoshader-dev libvulkan-dev libyaml-dev
        want_program chromium chromium
        want_node_modules
        want_program bazel bazel-bootstrap
        needs_sdl=true
        needs_dawn=true
        needs_neovim=true
        needs_vkd3d=true
        want_packages libegl-dev libegl-mesa0 libgl-dev libopengl-dev
        want_packages wine wine64 xvfb libgl1 libgl1-mesa-dri
        needs_vulkan_tools=true
        ;;
    bench)
        want_program python3 python3
        want_program spirv-cross spirv-cross
        needs_vulkan_tools=true
        ;;
    lint)
        want_program git git
        want_packages clang-format clang-tidy flake8 mypy
        want_node_modules
        ;;
    *)
        echo "usage: $0 build|windows|vscode|web|test|bench|lint..." >&2
        exit 2
        ;;
    esac
done

if $needs_vulkan_tools && ! install_from_conda_forge; then
    want_packages mesa-vulkan-drivers spirv-tools glslang-tools
fi

[ -z "$packages" ] || install_from_debian
if $needs_node_modules; then
    install_node_modules
fi
if $needs_neovim; then
    install_neovim
fi
if $needs_sdl; then
    install_sdl
fi
if $needs_dawn; then
    install_dawn
fi
if $needs_vkd3d; then
    install_vkd3d
fi
