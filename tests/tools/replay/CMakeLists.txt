find_package(ZLIB REQUIRED)
find_package(nlohmann_json REQUIRED)

oribi_test(replay_test
    SOURCES history_test.cpp large_state_test.cpp released_formats_test.cpp
        replay_test.cpp resume_test.cpp series_test.cpp trials_test.cpp
    LIBRARIES oribi_replay nlohmann_json::nlohmann_json oribi_test_guest ZLIB::ZLIB ${ZSTD_LIBRARY})
add_dependencies(replay_test oribi)
threaded_test(replay_test "*replay_engines*:checkpoint.*:manifest.*")
