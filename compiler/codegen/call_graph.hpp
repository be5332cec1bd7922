#pragma once

#include "compiler/wasm/module.hpp"

namespace oribi::codegen {

/// What the compiler knows about a module's functions before it lowers any. Indexes count imports.
struct CallGraph {
    explicit CallGraph(const wasm::Module& module);

    struct Node {
        std::vector<std::uint32_t> callers;  ///< Direct ones.
        bool reachable = false;              ///< From a function that escapes.
        bool may_resize = false;             ///< It can lead to a `memory.grow`, which on Antelope may drop pages.
    };

    struct TableEntry {
        std::uint32_t element;
        std::uint32_t function;
    };

    std::multimap<std::uint32_t, TableEntry> table_by_type;  ///< Under Antelope, where the table is constant.
    std::vector<Node> nodes;
    bool indirect_calls_may_resize = false;
};

}  // namespace oribi::codegen
