find_library(WABT_LIBRARY wabt REQUIRED)

oribi_library(oribi_wat assemble.cpp json_script.cpp script.cpp wabt_support.cpp)
target_link_libraries(oribi_wat PUBLIC oribi_api PRIVATE ${WABT_LIBRARY} oribi_json)
