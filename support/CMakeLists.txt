add_library(oribi_support_api INTERFACE)
target_include_directories(oribi_support_api INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

oribi_library(oribi_support cpu.cpp draft_file.cpp file_users.cpp folder_lock.cpp forked_task.cpp memory_left.cpp output_file.cpp sha256.cpp)
target_link_libraries(oribi_support PUBLIC oribi_support_api)
