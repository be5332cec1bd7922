find_package(OpenSSL REQUIRED)

oribi_library(oribi_devnode
    account_queries.cpp block_queries.cpp block_store.cpp boot.cpp chain_json.cpp dev_chain.cpp local_chain.cpp routes.cpp
    row_changes.cpp state_file.cpp)
target_link_libraries(oribi_devnode PUBLIC oribi_chain_api oribi_net PRIVATE oribi_wat OpenSSL::Crypto)
target_compile_definitions(oribi_devnode PRIVATE ORIBI_VERSION="${PROJECT_VERSION}")
