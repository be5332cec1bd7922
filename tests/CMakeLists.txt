find_package(GTest REQUIRED)

# Tests are not timed, and build faster this way.
add_compile_options(-O0)
add_compile_definitions(GTEST_HAS_PTHREAD=1)
oribi_common_headers(oribi_test_headers gmock/gmock.h)

# Tests use this build's compiler, and leave the user's code cache alone.
set(ORIBI_TEST_ENVIRONMENT
    ORIBI_COMPILE=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/oribi-compile
    ORIBI_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache)

# oribi_test(NAME SOURCES ... LIBRARIES ...): one GoogleTest program, run as one CTest test.
function(oribi_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
    oribi_program(${name} ${arg_SOURCES})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
    target_link_libraries(${name} PRIVATE oribi_test_support ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${ORIBI_TEST_ENVIRONMENT}")
endfunction()

# threaded_test(PROGRAM FILTER): the part of a test program that TSan runs.
add_custom_target(threaded_tests)
function(threaded_test name filter)
    if(ORIBI_SANITIZE STREQUAL "thread")
        add_dependencies(threaded_tests ${name})
        add_test(NAME threaded/${name} COMMAND ${name} --gtest_filter=${filter})
        set_tests_properties(threaded/${name} PROPERTIES LABELS threaded ENVIRONMENT "${ORIBI_TEST_ENVIRONMENT}")
    endif()
endfunction()

add_subdirectory(support)
add_subdirectory(compiler/service)
add_subdirectory(executor/antelope)
add_subdirectory(executor/wasi)
add_subdirectory(tools/chain)
add_subdirectory(tools/follower)
add_subdirectory(tools/history)
add_subdirectory(tools/net)
add_subdirectory(tools/replay)
add_subdirectory(compiler/wasm)
add_subdirectory(compiler/baseline)
add_subdirectory(compiler/codegen)
add_subdirectory(memory)
add_subdirectory(executor/core)
add_subdirectory(tools/cli)
add_subdirectory(outside)
add_subdirectory(differential)
add_subdirectory(worst_cases)
add_subdirectory(fuzz)
add_subdirectory(package)
add_subdirectory(wasm2)
add_subdirectory(tools/abi)
add_subdirectory(tools/api)
add_subdirectory(tools/devnode)
add_subdirectory(tools/diff)
add_subdirectory(tools/spring)

add_test(NAME includes COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tools/check_includes_test ${PROJECT_BINARY_DIR})
