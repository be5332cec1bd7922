find_package(Boost 1.81 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
find_library(DEFLATE_LIBRARY deflate REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)

oribi_library(oribi_replay
    block_feed.cpp
    block_runner.cpp
    checkpoints.cpp
    input_file.cpp
    pipeline.cpp
    replay.cpp
    scout.cpp
    start.cpp
    traces.cpp
    trials.cpp
    verifier.cpp
    blocks/block.cpp
    blocks/block_log.cpp
    blocks/log_file.cpp
    consensus/legacy_state.cpp
    consensus/savanna_state.cpp
    execution/action_runner.cpp
    execution/authorization.cpp
    execution/chain_calls.cpp
    execution/contracts.cpp
    execution/deferred.cpp
    execution/meter.cpp
    execution/native_actions.cpp
    execution/receipts.cpp
    execution/transaction_runner.cpp
    snapshot/head_reader.cpp
    snapshot/input_stream.cpp
    snapshot/reader.cpp
    snapshot/writer.cpp
    state/genesis.cpp
    state/state.cpp
    state/system_abi.cpp
    state/tables.cpp)
target_link_libraries(oribi_replay
    PUBLIC oribi_antelope oribi_support Boost::headers
    PRIVATE fmt::fmt nlohmann_json::nlohmann_json ${DEFLATE_LIBRARY} ${ZSTD_LIBRARY} ZLIB::ZLIB Threads::Threads)
