add_executable(oribi-compile ${CMAKE_CURRENT_LIST_DIR}/main.cpp)
target_link_libraries(oribi-compile PRIVATE oribi_codegen oribi_service)
target_compile_definitions(oribi-compile PRIVATE ORIBI_VERSION="${PROJECT_VERSION}")
