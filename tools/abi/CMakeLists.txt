find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)

oribi_library(oribi_abi abi.cpp abi_def.cpp builtin_types.cpp json.cpp key_text.cpp)
target_link_libraries(oribi_abi PUBLIC oribi_chain PRIVATE nlohmann_json::nlohmann_json OpenSSL::Crypto ${GMP_LIBRARY})
