oribi_library(oribi_wasi descriptors.cpp listing.cpp paths.cpp process.cpp system.cpp)
target_include_directories(oribi_wasi PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(oribi_wasi PUBLIC oribi_core)

oribi_shared_library(wasi DESCRIPTION "WASI preview 1 for Oribi" LAYERS oribi_wasi HEADERS include)
