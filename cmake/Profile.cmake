# Profile-guided optimisation. Most of a small compile goes into fetching code that runs once, so
# it pays to put the code that runs together, and to make the rest small.
#
# The target `profile` builds the core with counters in a folder of its own, and runs
# bench/training/train.c on it. The core's own objects are then compiled with those counts.
if(NOT (REFRACT_PROFILE_GUIDED AND is_gcc_release AND NOT REFRACT_SANITIZE
        AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 11))
    return()
endif()

set(profile_folder ${PROJECT_BINARY_DIR}/training/counts)
if(REFRACT_GIVEN_PROFILE)
    set(profile_folder ${REFRACT_GIVEN_PROFILE})
endif()
# The counts are then known by paths that every build folder has.
target_compile_options(refract_objects PRIVATE -fprofile-prefix-path=${PROJECT_BINARY_DIR})

if(REFRACT_IS_TRAINING)
    target_compile_options(refract_objects PRIVATE -fprofile-generate=${profile_folder})
    add_executable(train bench/training/train.c $<TARGET_OBJECTS:refract_objects>)
    target_include_directories(train PRIVATE include)
    target_link_libraries(train PRIVATE Threads::Threads m -fprofile-generate)
    return()
endif()

# Loops here are short, so copies of their bodies would only make the code longer. A few functions
# differ between C libraries, so that their counts do not quite fit.
target_compile_options(refract_objects PRIVATE -fprofile-use=${profile_folder}
    -fno-unroll-loops -fno-peel-loops -fno-tracer
    -fprofile-correction -Wno-missing-profile -Wno-coverage-mismatch)
if(REFRACT_GIVEN_PROFILE)
    return()
endif()

if(NOT REFRACT_TRAINING_COMPILER)
    set(REFRACT_TRAINING_COMPILER ${CMAKE_C_COMPILER})
endif()
set(training_folder ${PROJECT_BINARY_DIR}/training)
configure_again(configure ${training_folder} -DCMAKE_C_COMPILER=${REFRACT_TRAINING_COMPILER}
                -DREFRACT_IS_TRAINING=ON -DREFRACT_GIVEN_PROFILE=${profile_folder})
file(GLOB training_shaders CONFIGURE_DEPENDS bench/training/*.hlsl bench/training/*.fx
     bench/shaders/*.hlsl tests/shaders/*/*.shader_test)
file(GLOB_RECURSE core_headers src/*.h src/*.def)
add_custom_command(OUTPUT ${training_folder}/done
    COMMAND ${configure}
    COMMAND ${CMAKE_COMMAND} --build ${training_folder} --target train
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${profile_folder}
    COMMAND ${training_folder}/train ${training_shaders}
    COMMAND ${CMAKE_COMMAND} -E touch ${training_folder}/done
    DEPENDS ${core_sources} ${core_headers}
    COMMENT "Counting what typical compiles run"
    USES_TERMINAL
    VERBATIM)
add_custom_target(profile DEPENDS ${training_folder}/done)
add_dependencies(refract_objects profile)
