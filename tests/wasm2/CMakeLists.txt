foreach(script bulk linking scalars vectors)
    foreach(engine aot baseline interpreter)
        add_test(NAME wasm2/${script}/${engine}
            COMMAND oribi wast ${CMAKE_CURRENT_SOURCE_DIR}/${script}.wast --engine ${engine})
        set_tests_properties(wasm2/${script}/${engine} PROPERTIES ENVIRONMENT "${ORIBI_TEST_ENVIRONMENT}")
    endforeach()
endforeach()
