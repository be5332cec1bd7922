#pragma once

#include <oribi/rules.hpp>
#include <oribi/source_line.hpp>

#include <string>
#include <vector>

namespace oribi::service {

/// Everything but the module and the compiler itself that decides what code comes out.
struct CodeOptions {
    Semantics semantics = Semantics::wasm2;
    bool optimise = true;
    bool verify = false;            ///< Run LLVM's verifier.
    std::string cpu_features;       ///< In LLVM's spelling: `+avx2,+bmi2`.
    std::vector<Builtin> builtins;  ///< One for each imported function, or none.
    bool is_metered = false;
    bool meters_by_function = false;
    std::vector<std::uint32_t> prices;  ///< Each `wasm::Function::price` of the imported functions, or none.

    friend bool operator==(const CodeOptions&, const CodeOptions&) = default;
};

/// Functions `first` to `end - 1` of those that a module defines, counted from 0.
struct FunctionRange {
    std::uint32_t first = 0;
    std::uint32_t end = 0;
};

/// One function of a module that is running on baseline code, compiled by itself. Besides calls, it takes over frames
/// of that code at the heads of some loops. A *site* is as `wasm::InstructionReader::site` gives it.
struct Excerpt {
    std::uint32_t function = 0;         ///< Imports count.
    std::vector<std::uint32_t> loops;   ///< Their sites, ascending.
    std::vector<std::uint32_t> locals;  ///< The indexes of those that a frame hands over, in its order.
    // The worker reads only the bodies that it needs, so it is told what the others imply for calls.
    bool has_tail_calls = false;
    bool has_handlers = false;
};

/// How often a site had an outcome. That of a function is 0, of a branch its condition, and of a `br_table` or a
/// `call_indirect` its index. All the indexes that take the default count as the first of them.
struct Count {
    std::uint32_t site;
    std::uint32_t outcome;
    std::uint64_t count;
};

/// Counts by ascending site. Whatever they are, they change only how fast the code is.
using BranchCounts = std::vector<Count>;

/// Asks where some addresses of a module's code are in its source.
struct SourceQuery {
    struct Section {
        std::string name;
        Bytes content;
    };

    std::vector<Section> dwarf;
    std::vector<std::uint32_t> addresses;
};

/// For each address its line, and then those of the calls that the module's compiler has inlined it through.
using SourceLines = std::vector<std::vector<SourceLine>>;

enum class TextKind : std::uint8_t { ir, assembly };

}  // namespace oribi::service
