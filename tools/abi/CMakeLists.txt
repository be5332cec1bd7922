find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)

oribi_library(oribi_contract abi.cpp builtin_types.cpp json.cpp key_text.cpp local_chain.cpp state_file.cpp)
target_link_libraries(oribi_contract PUBLIC oribi_replay PRIVATE nlohmann_json::nlohmann_json OpenSSL::Crypto)
# This runs once for each command, so the time to compile it matters more.
target_compile_options(oribi_contract PRIVATE $<$<CONFIG:Release>:-O1>)
