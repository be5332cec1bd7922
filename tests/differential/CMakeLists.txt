# A long run spends its time here too.
add_compile_options(-O1)
oribi_common_headers(oribi_differential_headers)

find_package(fmt REQUIRED)
oribi_library(oribi_differential
    comparison.cpp control.cpp endless.cpp expressions.cpp generator.cpp idioms.cpp objects.cpp random.cpp
    statements.cpp wasm3.cpp)
target_link_libraries(oribi_differential PUBLIC oribi_antelope PRIVATE oribi_wat fmt::fmt)
add_dependencies(oribi_differential oribi-compile)

oribi_program(differential main.cpp)
target_link_libraries(differential PRIVATE oribi_differential oribi_cli)
add_test(NAME differential COMMAND differential --count 1000)
add_test(NAME differential_baseline COMMAND differential --seed 1000 --count 3000 --llvm 0)
add_test(NAME differential_fuel COMMAND differential --seed 4400 --count 400 --fuel 100)
add_test(NAME differential_objects COMMAND differential --seed 4900 --count 200 --objects 100 --fuel 75)
add_test(NAME differential_large COMMAND differential --count 30 --effort 400)
add_test(NAME differential_endless COMMAND differential --count 25 --endless 40)

oribi_program(transcribe transcribe.cpp)
target_link_libraries(transcribe PRIVATE oribi_cli oribi_core oribi_wasm)
add_dependencies(transcribe oribi-compile)

oribi_test(generator_test SOURCES generator_test.cpp LIBRARIES oribi_differential)

oribi_program(enumerate enumeration/main.cpp enumeration/sequences.cpp enumeration/trials.cpp)
target_link_libraries(enumerate PRIVATE oribi_antelope oribi_cli oribi_wat)
add_dependencies(enumerate oribi-compile)
add_test(NAME enumeration COMMAND enumerate --one-in 40)
set_tests_properties(enumeration PROPERTIES LABELS unsanitized)
