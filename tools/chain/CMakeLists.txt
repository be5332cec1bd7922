find_package(Boost 1.81 REQUIRED)
find_package(absl REQUIRED)
find_package(fmt REQUIRED)
find_package(ZLIB REQUIRED)
find_library(DEFLATE_LIBRARY deflate REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)
find_package(BZip2 REQUIRED)
find_package(LibLZMA REQUIRED)
# The shared one brings libxml2 and ICU for a format that is not used, and loading those would slow every start.
find_library(ARCHIVE_LIBRARY NAMES libarchive.a archive REQUIRED)

oribi_library(oribi_chain
    chain_view.cpp
    controller.cpp
    decompressor.cpp
    development_key.cpp
    fault.cpp
    input_stream.cpp
    open_block.cpp
    start.cpp
    verifier.cpp
    blocks/block.cpp
    blocks/block_log.cpp
    blocks/log_file.cpp
    blocks/log_writer.cpp
    blocks/signing.cpp
    consensus/bls_signature.cpp
    consensus/certificate.cpp
    consensus/header_rules.cpp
    consensus/header_state.cpp
    consensus/legacy_state.cpp
    consensus/savanna_state.cpp
    execution/action_runner.cpp
    execution/authorization.cpp
    execution/block_runner.cpp
    execution/chain_calls.cpp
    execution/contracts.cpp
    execution/deferred.cpp
    execution/execution.cpp
    execution/look_ahead.cpp
    execution/meter.cpp
    execution/native_actions.cpp
    execution/prefetch.cpp
    execution/receipt_log.cpp
    execution/receipts.cpp
    execution/transaction_runner.cpp
    snapshot/checkpoints.cpp
    snapshot/head_reader.cpp
    snapshot/origin.cpp
    snapshot/reader.cpp
    snapshot/writer.cpp
    state/genesis.cpp
    state/permission_index.cpp
    state/pool.cpp
    state/row_set.cpp
    state/slabs.cpp
    state/state.cpp
    state/system_abi.cpp
    state/tables.cpp)
target_link_libraries(oribi_chain
    PUBLIC oribi_antelope oribi_json Boost::headers
    PRIVATE absl::btree ${ARCHIVE_LIBRARY} ${DEFLATE_LIBRARY} ${SECP256K1_LIBRARY} ${ZSTD_LIBRARY}
        fmt::fmt BZip2::BZip2 LibLZMA::LibLZMA ZLIB::ZLIB)
target_compile_definitions(oribi_chain PRIVATE ZLIB_CONST)
