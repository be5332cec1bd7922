#pragma once

#include <oribi/rules.hpp>

namespace oribi::worst_cases {

/// Modules in which two things grow together, so that a cost which is their product grows a hundredfold when the size
/// grows tenfold.
struct Shape {
    std::string_view name;
    Rules rules;
    /// About `n` bytes or a few times that. It exports `main`, which takes nothing and returns at once.
    std::vector<std::byte> (*make)(std::uint32_t n);
    /// If it imports from `library`, this makes the module that supplies that.
    std::vector<std::byte> (*make_library)(std::uint32_t n) = nullptr;
};

[[nodiscard]] std::span<const Shape> shapes();

}  // namespace oribi::worst_cases
