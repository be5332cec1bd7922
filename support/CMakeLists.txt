find_package(Boost 1.81 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(oribi_support_api INTERFACE)
target_include_directories(oribi_support_api INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

oribi_library(oribi_support
    cpu.cpp draft_file.cpp file_users.cpp folder_lock.cpp forked_task.cpp input_file.cpp memory_left.cpp output_file.cpp
    pipeline.cpp read_write_file.cpp sha256.cpp sha256_wide.cpp)
target_link_libraries(oribi_support PUBLIC oribi_support_api)

# The installed libraries have no use for JSON.
oribi_library(oribi_json json.cpp record.cpp)
target_link_libraries(oribi_json PUBLIC oribi_support PRIVATE Boost::headers nlohmann_json::nlohmann_json)
