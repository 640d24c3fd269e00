# Cross-builds for WebAssembly. module/jumps.c defines functions whose names belong to LLVM 19.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR wasm32)
set(CMAKE_C_COMPILER clang-19)
set(CMAKE_C_COMPILER_TARGET wasm32-wasi)
# The SPIR-V headers are the host's.
set(CMAKE_INCLUDE_PATH /usr/include /usr/local/include)

# With -O on the line that links, clang would run wasm-opt wherever that happens to be installed.
set(CMAKE_BUILD_TYPE None CACHE STRING "")
set(REFRACT_QUERIES OFF CACHE BOOL "")
set(REFRACT_WEB ON)
