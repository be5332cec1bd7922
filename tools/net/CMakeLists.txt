oribi_library(oribi_net http_server.cpp)
target_link_libraries(oribi_net PUBLIC oribi_abi)
