find_package(Boost 1.81 REQUIRED)
find_package(fmt REQUIRED)
find_library(DEFLATE_LIBRARY deflate REQUIRED)

oribi_library(oribi_replay
    block_runner.cpp
    input_file.cpp
    pipeline.cpp
    replay.cpp
    scout.cpp
    traces.cpp
    blocks/block.cpp
    blocks/block_log.cpp
    execution/action_runner.cpp
    execution/contracts.cpp
    execution/native_actions.cpp
    execution/receipts.cpp
    execution/transaction_runner.cpp
    state/genesis.cpp
    state/state.cpp
    state/system_abi.cpp
    state/tables.cpp)
target_link_libraries(oribi_replay PUBLIC oribi_antelope Boost::headers PRIVATE fmt::fmt ${DEFLATE_LIBRARY} Threads::Threads)
