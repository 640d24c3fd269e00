# The static and the shared library, from one set of objects.
include(GNUInstallDirs)
include(${CMAKE_CURRENT_LIST_DIR}/ConfigureAgain.cmake)
find_package(Threads REQUIRED)

set(can_join_objects OFF)
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" AND CMAKE_OBJCOPY AND NOT REFRACT_SANITIZE
   AND NOT CMAKE_INTERPROCEDURAL_OPTIMIZATION)
    set(can_join_objects ON)
endif()
set(is_gcc_release OFF)
if(PROJECT_IS_TOP_LEVEL AND CMAKE_BUILD_TYPE STREQUAL "Release"
   AND CMAKE_C_COMPILER_ID STREQUAL "GNU" AND NOT CMAKE_CROSSCOMPILING)
    set(is_gcc_release ON)
endif()

# What a compile seldom runs, or spends little of its time in, is built for size even in a release.
if(CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT MSVC)
    set(seldom_run ${core_sources})
    set(patterns
        "api/"
        "back/(cpu|d3d9|dxil_reader|effect|effect10|hlsl|llvm|wgsl)/"
        "back/bitcode/(print|read)"
        "back/container/(describe|linkage|listing|read|root_signature)"
        "back/dxbc/(check|decode|linkage|listing)"
        "back/dxil/(check|payloads|rays|runtime_data)"
        "front/(hlsl|irgen)/(effect|link)"
        "front/sdsl/(effect|parameters)"
        "reflect/")
    list(JOIN patterns "|" pattern)
    list(FILTER seldom_run INCLUDE REGEX "src/(${pattern})")
    list(FILTER seldom_run EXCLUDE REGEX "src/api/(hlsl/|flags)")
    set_source_files_properties(${seldom_run} PROPERTIES COMPILE_OPTIONS -Os)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/Profile.cmake)

# A release is optimised across files once, into one object of plain machine code. So all that links
# the core gets the same code, and needs neither the time nor this compiler's plugin.
set(core_objects $<TARGET_OBJECTS:refract_objects>)
set(optimizes_across_files OFF)
set(drop_unused_code "")
if(is_gcc_release AND can_join_objects AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 10
   AND NOT REFRACT_IS_TRAINING)
    set(optimizes_across_files ON)
    target_compile_options(refract_objects PRIVATE -flto)
    separate_arguments(release_flags UNIX_COMMAND "${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_RELEASE}")
    set(optimized ${PROJECT_BINARY_DIR}/optimized.o)
    add_custom_command(OUTPUT ${optimized}
        COMMAND ${CMAKE_C_COMPILER} ${release_flags} -flto=auto -flinker-output=nolto-rel -r -nostdlib
                -fPIC -ffunction-sections -o ${optimized} ${core_objects}
        DEPENDS refract_objects ${core_objects}
        COMMENT "Optimising the core across files"
        COMMAND_EXPAND_LISTS
        VERBATIM)
    set(core_objects ${optimized})
    # A function that was inlined everywhere is still in that object.
    set(drop_unused_code LINKER:--gc-sections)
endif()

# For the tests of the core's own functions.
add_library(refract_internal STATIC EXCLUDE_FROM_ALL ${core_objects})

# Hidden symbols still clash in a static link. So where the tools allow it, the objects are joined
# into one in which only the public functions are global.
if(can_join_objects)
    set(joined ${PROJECT_BINARY_DIR}/refract.o)
    add_custom_command(OUTPUT ${joined}
        COMMAND ${CMAKE_LINKER} -r -o ${joined} --whole-archive $<TARGET_FILE:refract_internal>
        COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${joined}
        DEPENDS refract_internal
        VERBATIM)
    add_library(refract_static STATIC ${joined})
else()
    add_library(refract_static STATIC ${core_objects})
endif()

# Windows has no visibility, so a DLL lists what the named headers declare.
function(list_exports target)
    set(exports "EXPORTS\n")
    foreach(header ${ARGN})
        set(path ${PROJECT_SOURCE_DIR}/include/${header}.h)
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
        file(READ ${path} text)
        string(REGEX MATCHALL "\nREFRACT_API [^(]+" declarations "${text}")
        list(TRANSFORM declarations REPLACE ".*[ *\n]" "")
        list(JOIN declarations "\n" names)
        string(APPEND exports "${names}\n")
    endforeach()
    file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/${target}.def CONTENT "${exports}")
    target_sources(${target} PRIVATE ${PROJECT_BINARY_DIR}/${target}.def)
endfunction()

add_library(refract_shared SHARED ${core_objects})
target_link_options(refract_shared PRIVATE ${drop_unused_code})
if(optimizes_across_files)
    # Makefiles would otherwise make the optimised object for both targets at once.
    add_dependencies(refract_shared refract_internal)
endif()
set_target_properties(refract_shared PROPERTIES
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR})
if(WIN32)
    set(headers refract refract_reflect refract_program)
    if(sdsl IN_LIST languages)
        list(APPEND headers refract_mix)
    endif()
    if(dxbc IN_LIST targets OR dxil IN_LIST targets OR d3d9 IN_LIST targets)
        list(APPEND headers refract_bytecode)
    endif()
    if(REFRACT_QUERIES)
        list(APPEND headers refract_query)
    endif()
    list_exports(refract_shared ${headers})
endif()

foreach(kind internal static shared)
    set_target_properties(refract_${kind} PROPERTIES LINKER_LANGUAGE C)
    target_include_directories(refract_${kind} INTERFACE
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    target_link_libraries(refract_${kind} PUBLIC Threads::Threads $<$<BOOL:${UNIX}>:m>)
endforeach()
foreach(kind static shared)
    set_target_properties(refract_${kind} PROPERTIES OUTPUT_NAME refract EXPORT_NAME ${kind})
    add_library(Refract::${kind} ALIAS refract_${kind})
endforeach()
