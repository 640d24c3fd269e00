# Cross-builds for Windows. WINDOWS_ARCHITECTURE is x86_64 or i686.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES WINDOWS_ARCHITECTURE)
set(CMAKE_C_COMPILER ${WINDOWS_ARCHITECTURE}-w64-mingw32-gcc)
# The SPIR-V headers are the host's.
set(CMAKE_INCLUDE_PATH /usr/include /usr/local/include)

if(WINDOWS_ARCHITECTURE STREQUAL i686)
    # Constants must fold as on other hosts, whatever precision Direct3D 9 has set for the x87.
    # Callers align the stack to four bytes only.
    set(CMAKE_C_FLAGS_INIT "-msse2 -mfpmath=sse -mincoming-stack-boundary=2")
endif()
# GCC checks formats against Microsoft's old printf, but the code uses mingw-w64's C99 one.
string(APPEND CMAKE_C_FLAGS_INIT " -D__USE_MINGW_ANSI_STDIO=1 -Wno-format")
