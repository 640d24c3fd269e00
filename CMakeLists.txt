cmake_minimum_required(VERSION 3.21)
project(Refract VERSION 0.1.0 DESCRIPTION "An embeddable shader compiler" LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
    set(CMAKE_BUILD_TYPE Release)
endif()
string(REPLACE "-O3" "-O2" CMAKE_C_FLAGS_RELEASE "${CMAKE_C_FLAGS_RELEASE}")
if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

option(REFRACT_TESTS "Build the tests" OFF)
option(REFRACT_INSTALL "Add the rules for installing and packaging" ${PROJECT_IS_TOP_LEVEL})
option(REFRACT_DXCOMPILER "Build the replacement for DXC's library" ${PROJECT_IS_TOP_LEVEL})
option(REFRACT_WERROR "Treat compiler warnings as errors" OFF)
option(REFRACT_PROFILE_GUIDED "Optimise a release with gcc for what typical compiles run" ON)
set(REFRACT_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")

if(NOT MSVC)
    # Constants must fold to the same bits on every host.
    add_compile_options(-Wall -Wextra -ffp-contract=off)
    if(REFRACT_WERROR)
        add_compile_options(-Werror)
    endif()
endif()
if(REFRACT_SANITIZE)
    add_compile_options(-fsanitize=${REFRACT_SANITIZE} -fno-sanitize-recover=all)
    add_link_options(-fsanitize=${REFRACT_SANITIZE})
endif()

include(cmake/Parts.cmake)

add_library(refract_objects OBJECT ${core_sources})
target_include_directories(refract_objects PRIVATE include src)
target_include_directories(refract_objects SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/external)
target_compile_definitions(refract_objects PRIVATE REFRACT_VERSION="${PROJECT_VERSION}"
                           ${parts_definition})
set_target_properties(refract_objects PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    C_VISIBILITY_PRESET hidden)

if(REFRACT_WEB)
    add_subdirectory(web)
    return()
endif()

include(cmake/Libraries.cmake)

add_subdirectory(cli)
add_subdirectory(examples)
if((UNIX OR MINGW) AND cpu IN_LIST targets)
    add_subdirectory(cpu)
endif()
include(cmake/DropIns.cmake)
if(REFRACT_TESTS)
    add_subdirectory(tests)
endif()
if(REFRACT_INSTALL)
    include(packaging/Install.cmake)
endif()
