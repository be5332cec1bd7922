find_package(nlohmann_json REQUIRED)

oribi_library(oribi_replay
    block_feed.cpp
    checkpoints.cpp
    first_state.cpp
    history_output.cpp
    manifest.cpp
    origin.cpp
    pipeline.cpp
    replay.cpp
    resumption.cpp
    scout.cpp
    section_forms.cpp
    slice_history.cpp
    slice_result.cpp
    slice_verdict.cpp
    slices.cpp
    snapshot_diff.cpp
    snapshot_series.cpp
    trace_output.cpp
    trials.cpp)
target_link_libraries(oribi_replay PUBLIC oribi_history PRIVATE nlohmann_json::nlohmann_json Threads::Threads)
