oribi_library(oribi_diff section_forms.cpp snapshot_diff.cpp)
target_link_libraries(oribi_diff PUBLIC oribi_abi)
