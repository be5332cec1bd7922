#pragma once

#include "compiler/wasm/dialect.hpp"
#include "compiler/wasm/module.hpp"

#include <functional>

namespace oribi::wasm {

/// Spells out a recursion group, so that two groups have the same key exactly if they define the same types.
using GroupKey = std::vector<std::uint32_t>;

/// The key of the group that starts at the index `first`. `number_of` names the types outside the group.
[[nodiscard]] GroupKey key_of_group(const Module& module, std::uint32_t first,
                                    const std::function<std::uint32_t(std::uint32_t)>& number_of);

/// Reads and checks the entries of a type section, which are recursion groups.
class TypeSection {
public:
    TypeSection(Module& module, const Dialect& dialect) noexcept : module_{module}, dialect_{dialect} {}

    void read_group(Reader& in);

private:
    void read_subtype(Reader& in, std::uint32_t index);
    [[nodiscard]] std::vector<Type> read_value_types(Reader& in) const;
    [[nodiscard]] Field read_field(Reader& in) const;
    /// Replaces each value type in the latest group by what `map` makes of it.
    void replace_types(std::uint32_t first, const std::function<Type(Type)>& map);
    void make_canonical(std::uint32_t first);
    [[nodiscard]] bool fits_supertype(std::uint32_t index) const;

    Module& module_;
    const Dialect& dialect_;
    std::map<GroupKey, std::uint32_t> first_index_;
};

}  // namespace oribi::wasm
