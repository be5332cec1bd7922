find_package(ZLIB REQUIRED)

oribi_test(replay_test
    SOURCES
        pipeline_test.cpp
        replay_test.cpp
        state_test.cpp
    LIBRARIES oribi_replay oribi_test_guest ZLIB::ZLIB)
add_dependencies(replay_test oribi)
