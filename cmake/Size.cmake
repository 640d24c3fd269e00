# Keeps a release of the libraries small. The command on musl is built for speed alone.
if(NOT CMAKE_BUILD_TYPE STREQUAL "Release" OR NOT CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    return()
endif()

# Nothing unwinds through the library: errors leave by longjmp, and callbacks may not throw.
target_compile_options(refract_objects PRIVATE
    -fno-asynchronous-unwind-tables -fno-unwind-tables -ffunction-sections -fdata-sections)
set(drops_unused_code ON)

# Nine tenths of a compile of HLSL are spent outside these folders and files.
set(cool_sources ${core_sources})
list(FILTER cool_sources INCLUDE REGEX
    "/src/(api/.*|back/.*|reflect/.*|front/glsl/.*|ir/(parse|print|validate|effect)[a-z_]*)\\.c$")
set_source_files_properties(${cool_sources} PROPERTIES COMPILE_OPTIONS -Os)
