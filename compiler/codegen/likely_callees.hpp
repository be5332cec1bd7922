#pragma once

#include "compiler/wasm/module.hpp"

#include <set>

namespace oribi::codegen {

/// Guesses which functions a `call_ref` reaches, in a module with structs or arrays, so that it can test for each and
/// call it directly. A compiler of classes makes each class's table of methods in a constant expression, and calls a
/// field of that. A guess changes speed and never a result.
class LikelyCallees {
public:
    using Functions = std::set<std::uint32_t>;

    /// It reads no body.
    explicit LikelyCallees(const wasm::Module& module);

    /// Those that constant expressions put in a field of a struct type or its subtypes. Null if they are many, or none.
    [[nodiscard]] const Functions* in_field(std::uint32_t type, std::uint32_t field) const {
        return few({type, field});
    }
    /// Those of a function type or its subtypes that a reference may name. Null if they are many, or none.
    [[nodiscard]] const Functions* of_type(std::uint32_t type) const { return few({type, 0}); }

private:
    using Key = std::pair<std::uint32_t, std::uint32_t>;

    [[nodiscard]] const Functions* few(Key key) const;
    void add(const wasm::Module& module, Key key, std::uint32_t function);
    void read_tables_of_methods(const wasm::Module& module);

    std::map<Key, Functions> functions_;
};

}  // namespace oribi::codegen
