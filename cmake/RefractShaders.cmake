# refract_add_shaders(<target> PROFILE <profile> SOURCES <file>...
#                     [ENTRY <name>] [TARGET <name>] [HEADER] [SUFFIX <ending>]
#                     [OUTPUT_DIRECTORY <folder>] [DEFINES <macro>...]
#                     [INCLUDE_DIRECTORIES <folder>...] [FLAGS <flag>...] [OUTPUTS <variable>])
#
# Compiles each source when it or one of its includes has changed. docs/cmake.md explains the
# arguments.
include_guard(GLOBAL)
cmake_policy(VERSION 3.20)

function(_refract_find_command result)
    if(REFRACT_EXECUTABLE)
        set(${result} "${REFRACT_EXECUTABLE}" PARENT_SCOPE)
    elseif(TARGET refract AND NOT CMAKE_CROSSCOMPILING)
        set(${result} refract PARENT_SCOPE)
    else()
        find_program(REFRACT_EXECUTABLE refract REQUIRED)
        set(${result} "${REFRACT_EXECUTABLE}" PARENT_SCOPE)
    endif()
endfunction()

function(refract_add_shaders name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "HEADER"
        "PROFILE;ENTRY;TARGET;SUFFIX;OUTPUT_DIRECTORY;OUTPUTS"
        "SOURCES;DEFINES;INCLUDE_DIRECTORIES;FLAGS")
    if(arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "refract_add_shaders: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
    endif()
    if(NOT arg_PROFILE OR NOT arg_SOURCES)
        message(FATAL_ERROR "refract_add_shaders: PROFILE and SOURCES are required")
    endif()
    _refract_find_command(command)

    set(flags -T ${arg_PROFILE})
    if(arg_ENTRY)
        list(APPEND flags -E ${arg_ENTRY})
    endif()
    if(arg_TARGET)
        list(APPEND flags --target ${arg_TARGET})
    endif()
    foreach(define IN LISTS arg_DEFINES)
        list(APPEND flags -D "${define}")
    endforeach()
    foreach(folder IN LISTS arg_INCLUDE_DIRECTORIES)
        cmake_path(ABSOLUTE_PATH folder NORMALIZE)
        list(APPEND flags -I "${folder}")
    endforeach()

    if(arg_SUFFIX)
        set(suffix "${arg_SUFFIX}")
    elseif(arg_HEADER)
        set(suffix .h)
    elseif(arg_TARGET STREQUAL "spirv")
        set(suffix .spv)
    else()
        set(suffix .cso)
    endif()
    set(folder "${arg_OUTPUT_DIRECTORY}")
    cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
    file(MAKE_DIRECTORY "${folder}")

    set(outputs)
    foreach(source IN LISTS arg_SOURCES)
        cmake_path(ABSOLUTE_PATH source NORMALIZE)
        cmake_path(GET source STEM LAST_ONLY stem)
        if(arg_ENTRY)
            string(APPEND stem "_${arg_ENTRY}")
        endif()
        cmake_path(APPEND folder "${stem}${suffix}" OUTPUT_VARIABLE output)
        if(arg_HEADER)
            string(MAKE_C_IDENTIFIER "g_${stem}" variable)
            set(output_flags -Fh "${output}" -Vn ${variable})
        else()
            set(output_flags -Fo "${output}")
        endif()
        add_custom_command(OUTPUT "${output}"
            COMMAND "${command}" "${source}" ${flags} ${output_flags} -MF "${output}.d" ${arg_FLAGS}
            DEPENDS "${source}" "${command}"
            DEPFILE "${output}.d"
            COMMENT "Compiling shader ${stem}${suffix}"
            VERBATIM)
        list(APPEND outputs "${output}")
    endforeach()

    add_custom_target(${name} ALL DEPENDS ${outputs})
    if(arg_OUTPUTS)
        set(${arg_OUTPUTS} ${outputs} PARENT_SCOPE)
    endif()
endfunction()
