# Gives Refract::static, Refract::shared, Refract::refract (the command) and refract_add_shaders.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/RefractTargets.cmake)
if(NOT REFRACT_EXECUTABLE AND NOT CMAKE_CROSSCOMPILING)
    get_target_property(REFRACT_EXECUTABLE Refract::refract LOCATION)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/RefractShaders.cmake)
