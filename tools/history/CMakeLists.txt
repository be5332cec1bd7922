find_package(ZLIB REQUIRED)

oribi_library(oribi_history
    comparison.cpp
    deflate.cpp
    deltas.cpp
    entries.cpp
    entry_filter.cpp
    history_folder.cpp
    live_history.cpp
    live_log.cpp
    log_part.cpp
    log_series.cpp
    pending.cpp
    repair.cpp
    state_history.cpp
    stream.cpp
    stream_abi.cpp
    traces.cpp)
target_link_libraries(oribi_history PUBLIC oribi_abi oribi_net PRIVATE ${DEFLATE_LIBRARY} Threads::Threads ZLIB::ZLIB)
