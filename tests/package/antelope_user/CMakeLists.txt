cmake_minimum_required(VERSION 3.25)
project(antelope_user LANGUAGES CXX)

find_package(oribi 0.1 REQUIRED)

add_executable(antelope_user main.cpp)
target_link_libraries(antelope_user PRIVATE oribi::antelope)
