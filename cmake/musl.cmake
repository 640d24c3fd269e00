# The toolchain for releases of the command on Linux. glibc probes the processor when a process
# starts, which in a virtual machine adds a quarter to a typical compile. musl does not.
set(CMAKE_C_COMPILER musl-gcc)

# gcc's library for counting belongs to the system's C library.
set(REFRACT_TRAINING_COMPILER gcc)

# Optimising the objects for the command alone gains 2% over linking the static library.
set(REFRACT_COMMAND_IS_WHOLE_PROGRAM ON)

# The system's libpng and LLVM belong to the system's C library.
set(CMAKE_DISABLE_FIND_PACKAGE_PNG ON)
set(REFRACT_JIT OFF CACHE BOOL "")
