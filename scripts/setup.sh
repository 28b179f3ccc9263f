# shellcheck shell=bash
# Set-up for Debian 12, shared by the scripts. Each step does only what is still missing, and
# reports on standard error, which leaves standard output to the user's program.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${KILN_BUILD_DIR:-$root/build}
venv=$build/venv
# The release whose ptxas has the fewest known defects; see docs/workarounds.md.
pinned_cuda=13.5.37

build_packages=(
  cmake ninja-build g++ clang-22 llvm-22-dev libclang-22-dev
  libboost-context-dev libtbb-dev nlohmann-json3-dev libzstd-dev liblz4-dev libstb-dev
)
test_packages=(
  llvm-22-tools lld-22 clangd-22 libclang-rt-22-dev libomp-22-dev gdb pkgconf ccache patchelf
  libgtest-dev libgmock-dev libbenchmark-dev
  libboost-math-dev libeigen3-dev libglm-dev librandom123-dev libxxhash-dev
  git libopenmpi-dev openmpi-bin dpkg-dev file
)

install_packages() {
  local package missing=() as_root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so nothing is installed. Kiln needs the likes of: $*" >&2
    return
  fi
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  echo "Installing ${missing[*]}" >&2
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "There is no sudo here. As root, run: apt-get install ${missing[*]}" >&2
      exit 1
    fi
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# Takes pip's arguments.
install_wheels() {
  if [[ ! -x $venv/bin/pip ]]; then
    install_packages python3-venv ca-certificates
    /usr/bin/python3 -m venv "$venv"
  fi
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check "$@" >&2
}

# To build, test and pack the Python package.
install_python_tools() {
  install_packages python3-dev
  [[ -x $venv/bin/auditwheel ]] ||
    install_wheels nanobind==3.1.0 nanobind-backend==1.0.0 numpy==2.4.6 ml_dtypes==0.7.0 \
      pytest==9.2.0 auditwheel==6.8.2 patchelf==0.19.3.0 pyproject-metadata==0.12.1 wheel==0.48.0
}

# For the tests of kiln.torch and kiln.jax, which are skipped without them.
install_frameworks() {
  local packages=("$venv"/lib/python3*/site-packages)
  [[ -d ${packages[0]}/jax ]] || install_wheels --no-compile jax==0.10.2 jaxlib==0.10.2
  [[ -f ${packages[0]}/frameworks.pth ]] && return
  # PyTorch brings NVIDIA's wheels, which must not mix with the toolkit in this environment.
  install_wheels --no-compile --upgrade --target "$venv/frameworks" torch==2.13.0
  echo ../../../frameworks >"${packages[0]}/frameworks.pth"
}

# Where NVIDIA's wheels put their files.
wheel_toolkit() {
  echo "$venv"/lib/python3*/site-packages/nvidia/cu13
}

has_toolkit() {
  [[ -n ${CUDA_HOME:-}${CUDA_PATH:-} || -x ${CONDA_PREFIX:-}/bin/ptxas ||
    -x /usr/local/cuda/bin/ptxas ]] || command -v ptxas >/dev/null
}

# Installs what a build needs, then configures with the given CMake options.
configure() {
  local options=("$@")
  install_packages "${build_packages[@]}"

  if [[ ${KILN_PINNED_TOOLKIT:-} == 1 ]] || ! has_toolkit; then
    if [[ ! -d $(wheel_toolkit)/nvvm/libdevice ||
      $("$(wheel_toolkit)/bin/ptxas" --version 2>/dev/null) != *"V$pinned_cuda"* ]]; then
      echo "Installing ptxas, fatbinary and libdevice into $venv" >&2
      install_wheels --no-deps "nvidia-cuda-nvcc==$pinned_cuda" "nvidia-nvvm==$pinned_cuda"
    fi
    CUDA_HOME=$(wheel_toolkit)
    export CUDA_HOME
    options+=("-DKILN_CUDA_PATH=$CUDA_HOME")
  fi

  if [[ ! -f $build/CMakeCache.txt ]]; then
    options+=(-G Ninja -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22)
    if command -v ccache >/dev/null; then
      options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
    fi
  fi
  cmake -S "$root" -B "$build" --log-level=WARNING "${options[@]}" >&2
}

configure_with_tests() {
  local tool
  install_packages "${build_packages[@]}" "${test_packages[@]}"
  for tool in cuobjdump nvdisasm; do
    if ! command -v $tool >/dev/null && [[ ! -x $build/bin/$tool ]]; then
      install_wheels --no-deps nvidia-cuda-$tool==13.2.86
      mkdir -p "$build/bin"
      ln -sf "$(wheel_toolkit)/bin/$tool" "$build/bin/"
    fi
  done
  install_python_tools
  configure -DKILN_BUILD_TESTS=ON -DKILN_BUILD_PYTHON=ON "-DPython_EXECUTABLE=$venv/bin/python"
}

# Takes the options of `cmake --build`.
build() {
  cmake --build "$build" --parallel "$(nproc)" "$@" >&2
}

build_with_tests() {
  configure_with_tests
  # The download hides behind the build.
  install_frameworks &
  build --target all
  wait $!
}
