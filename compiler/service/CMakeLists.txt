find_package(Boost 1.81 REQUIRED CONFIG)
find_library(SECCOMP_LIBRARY seccomp REQUIRED)

oribi_library(oribi_service
    cache_directory.cpp code_cache.cpp compile_service.cpp job.cpp pieces.cpp pool.cpp protocol.cpp worker_process.cpp)
target_link_libraries(oribi_service PUBLIC oribi_support oribi_wasm_api PRIVATE Boost::headers Threads::Threads)
set_source_files_properties(protocol.cpp PROPERTIES COMPILE_DEFINITIONS ORIBI_VERSION="${PROJECT_VERSION}")
set_source_files_properties(worker_process.cpp PROPERTIES COMPILE_DEFINITIONS ORIBI_LIB_TO_BIN="${ORIBI_LIB_TO_BIN}")

# Only workers link this.
oribi_library(oribi_sandbox sandbox.cpp)
target_link_libraries(oribi_sandbox PRIVATE oribi_wasm_api ${SECCOMP_LIBRARY})
