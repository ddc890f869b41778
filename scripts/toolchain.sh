# Functions that install what the other scripts need. They say what they will install, on standard error, and with
# WEFT_INSTALL=0 they only say it. The caller's folder is the project's root.

conda_toolchain=$PWD/build-toolchain

# Debian 12 and 13 have all that Weft needs. Other systems lack LLVM 22, or Clang's static libraries.
has_debian_packages() {
  command -v apt-get >/dev/null && grep -qsE '^VERSION_CODENAME=(bookworm|trixie)$' /etc/os-release
}

# Usage: announce HOW WHAT
announce() {
  if [[ ${WEFT_INSTALL:-1} == 0 ]]; then
    echo "Packages are missing, and WEFT_INSTALL is 0. To install them: $2" >&2
    exit 1
  fi
  echo "Installing $1 (WEFT_INSTALL=0 forbids it): $2" >&2
}

# It never removes a package.
install_from_debian() {
  local package missing=() as_root=() conflicts
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  local install=(install --no-install-recommends "${missing[@]}")
  announce "with apt" "apt-get ${install[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  conflicts=$(apt-get --simulate "${install[@]}" | sed -n 's/^Remv \([^ ]*\).*/\1/p' | xargs)
  if [[ $conflicts ]]; then
    echo "Nothing was installed, as that would remove $conflicts. Settle the conflict with apt, then run this again." >&2
    exit 1
  fi
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq --no-remove "${install[@]}" >&2
}

# Arguments are further packages.
use_debian_toolchain() {
  local boost packages=(
    ccache clang-22 clinfo cmake g++ libclang-22-dev libgmock-dev libgtest-dev libpng-dev libpolly-22-dev libxxhash-dev
    libzstd-dev lld-22 llvm-22-dev llvm-22-tools ninja-build nlohmann-json3-dev opencl-clhpp-headers opencl-headers
    python3 spirv-headers spirv-tools zlib1g-dev "$@"
  )
  # Debian has several packages of each of these, which conflict. Whichever is there will do.
  boost=$(sed -n 's/^#define BOOST_VERSION //p' /usr/local/include/boost/version.hpp /usr/include/boost/version.hpp \
    2>/dev/null | head -n 1 || true)
  ((${boost:-0} >= 107400)) || packages+=(libboost-dev)
  compgen -G '/usr/lib/*/libOpenCL.so' >/dev/null || packages+=(ocl-icd-opencl-dev)
  install_from_debian "${packages[@]}"
}

# Puts conda-forge's toolchain first on the path. What it builds runs on glibc 2.28. Arguments are further packages.
use_conda_toolchain() {
  local platform=linux-64 conda package action=create missing=()
  [[ $(uname -m) == aarch64 ]] && platform=linux-aarch64
  local packages=(
    ccache clangdev=22 clangxx=22 clhpp clinfo cmake gmock gtest libboost-devel "libgcc-devel_$platform=14" libpng
    "libstdcxx-devel_$platform=14" lit=22 lld=22 llvm-tools=22 llvmdev=22 ninja nlohmann_json ocl-icd opencl-headers
    python=3.12 spirv-headers spirv-tools "sysroot_$platform=2.28" xxhash zlib zstd-static "$@"
  )
  for package in "${packages[@]}"; do
    [[ $(find "$conda_toolchain/conda-meta" -name "${package%=*}-[0-9]*.json" 2>/dev/null) ]] || missing+=("$package")
  done
  if ((${#missing[@]})); then
    [[ -d $conda_toolchain/conda-meta ]] && action=install
    local words=("$action" --yes --prefix "$conda_toolchain" --override-channels --channel conda-forge)
    if ! conda=$(command -v micromamba || command -v mamba || command -v "${CONDA_EXE:-conda}"); then
      cat >&2 <<END
This needs conda-forge's toolchain. Install micromamba, mamba or conda, and run this again. It will then run
  micromamba ${words[*]} ${packages[*]}
Or, to build Weft for this system only, install these and run: cmake -B build && cmake --build build
  Clang, LLD and LLVM 22 with their headers and static libraries; CMake 3.25 and Python 3; GCC's static libstdc++ and
  libbacktrace; static zlib, zstd and libpng; SPIRV-Tools and SPIRV-Headers; an ICD loader; the OpenCL C and C++
  headers; the headers of Boost 1.74, nlohmann-json and xxHash; and for the tests GoogleTest, lit, FileCheck and gdb.
END
      exit 1
    fi
    announce "into $conda_toolchain" "${conda##*/} ${words[*]} ${packages[*]}"
    "$conda" "${words[@]}" "${packages[@]}" >&2
  fi
  [[ $(command -v clang++) == "$conda_toolchain"/* ]] || PATH=$conda_toolchain/bin:$PATH
}

# Usage: build CONFIGURE_PRESET FOLDER BUILD_PRESET
build() (
  mkdir -p "$2"
  exec 9>"$2/.lock" >&2
  flock 9 # two scripts at once must not build over each other
  [[ -f $2/build.ninja || -f $2/Makefile ]] || cmake --preset "$1" # a plain `cmake -B build` makes the latter
  cmake --build --preset "$3" --parallel "$(nproc)"
)
