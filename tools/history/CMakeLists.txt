find_package(fmt REQUIRED)
find_package(ZLIB REQUIRED)

oribi_library(oribi_history
    deflate.cpp
    deltas.cpp
    entries.cpp
    log_part.cpp
    log_series.cpp
    sliced_history.cpp
    state_history.cpp
    traces.cpp)
target_link_libraries(oribi_history PUBLIC oribi_abi PRIVATE ${DEFLATE_LIBRARY} fmt::fmt Threads::Threads ZLIB::ZLIB)
