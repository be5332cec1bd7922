oribi_library(oribi_chain_api
    account_queries.cpp
    block_queries.cpp
    chain_api.cpp
    consensus_json.cpp
    consensus_queries.cpp
    reply.cpp
    request.cpp
    table_key.cpp
    table_queries.cpp
    table_walk.cpp
    transaction_json.cpp
    transaction_queries.cpp
    transaction_tracker.cpp)
target_link_libraries(oribi_chain_api PUBLIC oribi_abi PRIVATE ${GMP_LIBRARY})
target_compile_definitions(oribi_chain_api PRIVATE ORIBI_VERSION="${PROJECT_VERSION}")
