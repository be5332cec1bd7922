find_package(fmt REQUIRED)

oribi_program(worst_cases main.cpp shapes.cpp)
target_link_libraries(worst_cases PRIVATE oribi_antelope oribi_cli fmt::fmt)
add_dependencies(worst_cases oribi-compile)

# This asserts no time. It shows that every engine runs every shape, and a cost that is a product would make it crawl.
add_test(NAME worst_cases COMMAND worst_cases --size 50000 --llvm-size 200)
