find_package(ZLIB REQUIRED)

oribi_library(oribi_history
    comparison.cpp
    deflate.cpp
    deltas.cpp
    entries.cpp
    history_folder.cpp
    log_part.cpp
    log_series.cpp
    pending.cpp
    repair.cpp
    state_history.cpp
    traces.cpp)
target_link_libraries(oribi_history PUBLIC oribi_abi PRIVATE ${DEFLATE_LIBRARY} Threads::Threads ZLIB::ZLIB)
