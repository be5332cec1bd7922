add_library(oribi_memory_api INTERFACE)
target_include_directories(oribi_memory_api INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
