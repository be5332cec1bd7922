find_package(nlohmann_json REQUIRED)

oribi_library(oribi_replay
    block_feed.cpp
    checkpoints.cpp
    manifest.cpp
    pipeline.cpp
    replay.cpp
    scout.cpp
    section_forms.cpp
    snapshot_diff.cpp
    snapshot_series.cpp
    trials.cpp)
target_link_libraries(oribi_replay PUBLIC oribi_history PRIVATE nlohmann_json::nlohmann_json Threads::Threads)
