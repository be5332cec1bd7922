find_package(Boost 1.81 REQUIRED CONFIG)

oribi_library(oribi_service compile_service.cpp job.cpp pieces.cpp protocol.cpp worker_process.cpp)
target_link_libraries(oribi_service PUBLIC oribi_wasm_api PRIVATE Boost::headers Threads::Threads)
set_source_files_properties(protocol.cpp PROPERTIES COMPILE_DEFINITIONS ORIBI_VERSION="${PROJECT_VERSION}")
