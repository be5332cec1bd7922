# Suites that are kept outside the project. Without them each shows up as a skipped test.
set(ORIBI_SHARED_DIR "" CACHE PATH "The folder of the outside suites (default: ../shared)")
set(shared ${ORIBI_SHARED_DIR})
if(NOT shared)
    set(shared ${PROJECT_SOURCE_DIR}/../shared)
endif()

# outside_test(NAME NEEDED_PATH COMMAND...)
function(outside_test name needed)
    if(EXISTS ${needed})
        add_test(NAME outside/${name} COMMAND ${ARGN})
    else()
        add_test(NAME outside/${name} COMMAND ${CMAKE_COMMAND} -E echo "Skipped: there is no ${needed}")
        set_tests_properties(outside/${name} PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped")
    endif()
    set_tests_properties(outside/${name} PROPERTIES LABELS outside ENVIRONMENT "${ORIBI_TEST_ENVIRONMENT}")
endfunction()

# chain_test(NAME CHAIN CHECK... [-- REPLAY_OPTION...]): replays a chain and compares it with what Spring recorded.
function(chain_test name chain)
    outside_test(${name} ${shared}/${chain}
        python3 ${shared}/tools/check_chain.py $<TARGET_FILE:oribi> ${shared}/${chain} ${ARGN})
endfunction()

foreach(chain database history hostcalls limits numeric sample)
    foreach(engine aot interpreter)
        chain_test(${chain}/${engine} chains/${chain} head traces errors -- --engine ${engine})
    endforeach()
endforeach()
chain_test(sample/arch_prctl chains/sample head traces)
set_property(TEST outside/sample/arch_prctl APPEND PROPERTY ENVIRONMENT ORIBI_DISABLE_FSGSBASE=1)

foreach(chain empty heap)
    chain_test(bench/${chain} bench/${chain} head)
endforeach()
foreach(kernel bigint calls dispatch floats hash scan serialize sort)
    chain_test(bench/${kernel} bench/kernels/${kernel} head)
endforeach()
