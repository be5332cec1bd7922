# Every build compiles the targets, so that they are linted and cannot rot. Only one with ASan can run them.
find_package(ZLIB REQUIRED)
add_compile_options(-O1)
oribi_common_headers(oribi_fuzz_headers)

add_library(oribi_fuzz_targets OBJECT
    abi.cpp block_log.cpp history_log.cpp main.cpp manifest.cpp module.cpp peer_message.cpp request.cpp
    service.cpp snapshot.cpp state_file.cpp)
target_link_libraries(oribi_fuzz_targets
    PUBLIC oribi_abi oribi_baseline oribi_differential oribi_devnode oribi_follower oribi_replay oribi_service oribi_test_support
        ZLIB::ZLIB ${ZSTD_LIBRARY})
# Every target has functions of the same names.
set_target_properties(oribi_fuzz_targets PROPERTIES UNITY_BUILD OFF)
oribi_use_common_headers(oribi_fuzz_targets)
if(NOT ORIBI_SANITIZE STREQUAL "address")
    return()
endif()

add_executable(fuzz)
target_link_libraries(fuzz PRIVATE oribi_fuzz_targets)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
foreach(target abi baseline block_log cache_entry history_log manifest module peer_message protocol request snapshot state_file)
    add_test(NAME fuzz/${target}
        COMMAND sh -c "rm -rf ${target} && $<TARGET_FILE:fuzz> ${target} ${target} -seed=1 -runs=5000 -max_len=32768 -malloc_limit_mb=300")
endforeach()
