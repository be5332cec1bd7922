oribi_library(oribi_support draft_file.cpp output_file.cpp)
