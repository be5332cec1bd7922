#pragma once

#include <oribi/rules.hpp>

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

    friend bool operator==(const CodeOptions&, const CodeOptions&) = default;
};

/// Functions `first` to `end - 1` of those that a module defines, counted from 0.
struct FunctionRange {
    std::uint32_t first = 0;
    std::uint32_t end = 0;
};

enum class TextKind : std::uint8_t { ir, assembly };

}  // namespace oribi::service
