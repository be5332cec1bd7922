# A project of its own, built against an installed Oribi. Both nodes print expected.txt.
cmake_minimum_required(VERSION 3.25)
project(oribi_examples LANGUAGES C CXX)

find_package(oribi REQUIRED)

add_executable(node node.cpp)
target_link_libraries(node PRIVATE oribi::oribi)

add_executable(node_c node.c)
target_link_libraries(node_c PRIVATE oribi::oribi)

find_program(WAT2WASM wat2wasm REQUIRED)
add_custom_command(OUTPUT contract.wasm DEPENDS contract.wat
    COMMAND ${WAT2WASM} ${PROJECT_SOURCE_DIR}/contract.wat -o contract.wasm)
add_custom_target(contract ALL DEPENDS contract.wasm)
