# The static and the shared library, from one set of objects.
include(GNUInstallDirs)
find_package(Threads REQUIRED)

# For the tests of the core's own functions.
add_library(refract_internal STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:refract_objects>)

# Hidden symbols still clash in a static link. So where the tools allow it, the objects are joined
# into one in which only the public functions are global.
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" AND CMAKE_OBJCOPY AND NOT REFRACT_SANITIZE
   AND NOT CMAKE_INTERPROCEDURAL_OPTIMIZATION)
    set(joined ${PROJECT_BINARY_DIR}/refract.o)
    add_custom_command(OUTPUT ${joined}
        COMMAND ${CMAKE_LINKER} -r -o ${joined} --whole-archive $<TARGET_FILE:refract_internal>
        COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${joined}
        DEPENDS refract_internal
        VERBATIM)
    add_library(refract_static STATIC ${joined})
    set_target_properties(refract_static PROPERTIES LINKER_LANGUAGE C)
else()
    add_library(refract_static STATIC $<TARGET_OBJECTS:refract_objects>)
endif()

add_library(refract_shared SHARED $<TARGET_OBJECTS:refract_objects>)
set_target_properties(refract_shared PROPERTIES
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR})
if(drops_unused_code)
    target_link_options(refract_shared PRIVATE LINKER:--gc-sections)
endif()

foreach(kind internal static shared)
    target_include_directories(refract_${kind} INTERFACE
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    target_link_libraries(refract_${kind} PUBLIC Threads::Threads $<$<BOOL:${UNIX}>:m>)
endforeach()
foreach(kind static shared)
    set_target_properties(refract_${kind} PROPERTIES OUTPUT_NAME refract EXPORT_NAME ${kind})
    add_library(Refract::${kind} ALIAS refract_${kind})
endforeach()
