find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)

oribi_library(oribi_abi abi.cpp builtin_types.cpp json.cpp key_text.cpp)
target_link_libraries(oribi_abi PUBLIC oribi_chain PRIVATE nlohmann_json::nlohmann_json OpenSSL::Crypto)
# This runs once for each command, so the time to compile it matters more.
target_compile_options(oribi_abi PRIVATE $<$<CONFIG:Release>:-O1>)
