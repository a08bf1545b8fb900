# How the scripts beside this one configure, build and test. They source it from the top of the checkout.
export CMAKE_GENERATOR=Ninja CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

# Usage: configure FOLDER [CMAKE_OPTION...]
# Compiling each source folder as one unit halves the time of a first build.
configure() {
  cmake -S . -B "$1" --log-level=WARNING -DCMAKE_UNITY_BUILD=ON "${@:2}"
}

# Usage: run_tests FOLDER [CTEST_OPTION...]
run_tests() {
  ctest --parallel "$CMAKE_BUILD_PARALLEL_LEVEL" --output-on-failure --no-tests=error --test-dir "$@"
}
