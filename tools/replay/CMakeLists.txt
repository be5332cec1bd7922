oribi_library(oribi_replay
    block_feed.cpp
    code_prefetcher.cpp
    first_state.cpp
    history_output.cpp
    manifest.cpp
    replay.cpp
    resumption.cpp
    slice_history.cpp
    slice_result.cpp
    slice_verdict.cpp
    slices.cpp
    snapshot_series.cpp
    trace_output.cpp
    trials.cpp)
target_link_libraries(oribi_replay PUBLIC oribi_history PRIVATE Threads::Threads)
