find_package(fmt REQUIRED)

oribi_library(oribi_history traces.cpp)
target_link_libraries(oribi_history PUBLIC oribi_chain PRIVATE fmt::fmt)
