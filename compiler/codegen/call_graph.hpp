#pragma once

#include "compiler/wasm/module.hpp"

namespace oribi::codegen {

/// What the compiler knows about a module's functions before it lowers any. Indexes count imports.
struct CallGraph {
    explicit CallGraph(const wasm::Module& module);
    /// Reads no body. It takes every function to be reachable and to resize the memory, and knows no callers.
    [[nodiscard]] static CallGraph unknown(const wasm::Module& module);

    struct Node {
        std::vector<std::uint32_t> callers;  ///< Direct ones.
        bool reachable = false;              ///< From a function that escapes.
        bool may_resize = false;             ///< It can lead to a `memory.grow`, which on Antelope may drop pages.
    };

    struct TableEntry {
        std::uint32_t element;
        std::uint32_t function;
    };

    [[nodiscard]] std::optional<std::uint32_t> function_at(std::uint32_t element) const {
        return element < table.size() ? table[element] : std::nullopt;
    }

    // These two are empty unless the table is constant.
    std::vector<std::optional<std::uint32_t>> table;
    std::multimap<std::uint32_t, TableEntry> table_by_type;
    std::vector<Node> nodes;
    bool indirect_calls_may_resize = false;

private:
    CallGraph() = default;
};

}  // namespace oribi::codegen
