find_package(ZLIB REQUIRED)

find_package(nlohmann_json REQUIRED)

oribi_test(replay_test
    SOURCES
        execution_test.cpp
        history_test.cpp
        pipeline_test.cpp
        replay_test.cpp
        state_test.cpp
    LIBRARIES oribi_replay nlohmann_json::nlohmann_json oribi_test_guest ZLIB::ZLIB)
add_dependencies(replay_test oribi)
