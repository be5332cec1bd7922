find_library(WABT_LIBRARY wabt REQUIRED)

oribi_library(oribi_wat assemble.cpp)
target_link_libraries(oribi_wat PRIVATE ${WABT_LIBRARY})
