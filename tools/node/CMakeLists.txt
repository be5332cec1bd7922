oribi_library(oribi_node local_chain.cpp row_changes.cpp state_file.cpp table_key.cpp table_query.cpp)
target_link_libraries(oribi_node PUBLIC oribi_abi)
# This runs once for each command, so the time to compile it matters more.
target_compile_options(oribi_node PRIVATE $<$<CONFIG:Release>:-O1>)

find_package(OpenSSL REQUIRED)
oribi_library(oribi_server
    account_queries.cpp api.cpp block_queries.cpp block_store.cpp boot.cpp chain_json.cpp
    http_server.cpp producer.cpp signed_transaction.cpp)
target_link_libraries(oribi_server PUBLIC oribi_node PRIVATE oribi_wat OpenSSL::Crypto)
target_compile_definitions(oribi_server PRIVATE ORIBI_VERSION="${PROJECT_VERSION}")
target_compile_options(oribi_server PRIVATE $<$<CONFIG:Release>:-O2>)
