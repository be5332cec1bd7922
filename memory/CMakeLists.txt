add_library(oribi_memory_api INTERFACE)
target_include_directories(oribi_memory_api INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(oribi_memory_api INTERFACE oribi_support_api)

oribi_library(oribi_memory action_memory.cpp code_pages.cpp gs.cpp mapping.cpp mirrors.cpp)
target_link_libraries(oribi_memory PUBLIC oribi_memory_api)
