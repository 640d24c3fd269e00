# A project of its own, for an installed Refract and SDL 3:
#   cmake -S examples/sdl -B card && cmake --build card && card/card examples/sdl/card.hlsl
cmake_minimum_required(VERSION 3.20)
project(Card LANGUAGES C)
find_package(Refract REQUIRED)
find_package(SDL3 REQUIRED)

refract_add_shaders(card_shaders SOURCES card.hlsl VERTEX place PIXEL paint
    TARGETS spirv dxil msl BINDINGS sdl HEADER OUTPUTS card_header)

add_executable(card main.c ${card_header})
add_dependencies(card card_shaders)
target_include_directories(card PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# Only reloading needs the compiler at run time.
target_link_libraries(card PRIVATE SDL3::SDL3 Refract::static)
