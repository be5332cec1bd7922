find_package(ZLIB REQUIRED)
find_package(nlohmann_json REQUIRED)

oribi_test(history_test
    SOURCES json_traces_test.cpp state_history_test.cpp
    LIBRARIES oribi_replay nlohmann_json::nlohmann_json oribi_test_guest ZLIB::ZLIB)
add_dependencies(history_test oribi)
threaded_test(history_test "state_history.one_thread*")
