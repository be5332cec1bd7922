# A long run spends its time here too.
add_compile_options(-O1)

oribi_library(oribi_differential
    comparison.cpp control.cpp expressions.cpp generator.cpp idioms.cpp random.cpp statements.cpp)
target_link_libraries(oribi_differential PUBLIC oribi_antelope)
add_dependencies(oribi_differential oribi-compile)

add_executable(differential main.cpp)
target_link_libraries(differential PRIVATE oribi_differential oribi_cli)
add_test(NAME differential COMMAND differential --count 1000)
add_test(NAME differential_large COMMAND differential --count 30 --effort 400)

oribi_test(generator_test SOURCES generator_test.cpp LIBRARIES oribi_differential)
