cmake_minimum_required(VERSION 3.25)
project(oribi VERSION 0.2.0 DESCRIPTION "Ahead-of-time WebAssembly executor" LANGUAGES C CXX ASM)

option(ORIBI_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(ORIBI_WERROR "Treat warnings as errors" OFF)
set(ORIBI_SANITIZE "" CACHE STRING "address (with UBSan and the fuzzers) or thread")

include(cmake/settings.cmake)
include(cmake/packaging.cmake)
include(cmake/arrows.cmake)

add_subdirectory(support)
add_subdirectory(compiler)
add_subdirectory(memory)
add_subdirectory(executor)
add_subdirectory(tools)
oribi_install_package()
oribi_write_arrows()

if(ORIBI_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
