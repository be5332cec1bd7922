find_package(OpenSSL REQUIRED)

oribi_library(oribi_abi
    abi.cpp abi_cache.cpp abi_def.cpp builtin_types.cpp genesis_json.cpp key_text.cpp node_rules.cpp trace_json.cpp)
target_link_libraries(oribi_abi PUBLIC oribi_chain PRIVATE OpenSSL::Crypto ${GMP_LIBRARY})
