find_package(ZLIB REQUIRED)

oribi_test(chain_test
    SOURCES block_log_test.cpp controller_test.cpp debug_traces_test.cpp execution_test.cpp input_stream_test.cpp snapshot_test.cpp state_test.cpp
        validation_test.cpp
    LIBRARIES oribi_chain_maker oribi_history oribi_test_guest ZLIB::ZLIB ${ZSTD_LIBRARY})
add_dependencies(chain_test oribi)
threaded_test(chain_test chain_view.*)
