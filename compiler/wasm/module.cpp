#include "compiler/wasm/module.hpp"

#include <algorithm>

namespace oribi::wasm {
namespace {

/// So that no sum wraps.
std::uint64_t summand(const Size& size) { return std::min<std::uint64_t>(size.initial, ~std::uint32_t{0}); }

}  // namespace

Type Module::local_type(std::uint32_t function, std::uint32_t local) const {
    const std::vector<Type>& params = signatures[functions[function].type].params;
    if (local < params.size()) return params[local];
    const auto declared = static_cast<std::uint32_t>(local - params.size());
    if (declared >= body_of(function).declared_locals()) return ValueType::exnref;
    return std::ranges::upper_bound(body_of(function).locals, declared, {}, &Body::LocalGroup::end)->type;
}

std::uint64_t Module::initial_pages() const {
    std::uint64_t total = 0;
    for (const Size& memory : memories) total += summand(memory);
    return total;
}

void Module::require_tables_to_fit() const {
    std::uint64_t total = 0;
    for (const Table& table : std::span{tables}.subspan(imported_tables)) total += summand(table.size);
    if (total > max_table_elements)
        throw ModuleError{ModuleError::Stage::refused, "table elements: " + std::to_string(total) +
                                                           " is above the limit of " +
                                                           std::to_string(max_table_elements)};
}

std::size_t Module::widest_type() const {
    std::size_t widest = 0;
    for (const FunctionType& type : types) widest = std::max({widest, type.params.size(), type.results.size()});
    return widest;
}

const Export* Module::find_export(std::string_view name) const {
    const auto found = exports_by_name.find(name);
    return found == exports_by_name.end() ? nullptr : &exports[found->second];
}

std::optional<std::vector<std::optional<std::uint32_t>>> Module::constant_table() const {
    std::vector<std::optional<std::uint32_t>> table;
    for (const ElementSegment& segment : elements) {
        const std::uint64_t end = std::uint64_t{segment.offset.u32()} + segment.elements.size();
        if (end > tables[0].size.initial) return std::nullopt;
        if (end > table.size()) table.resize(end);
        std::ranges::transform(segment.elements, table.begin() + segment.offset.u32(), &Initializer::u32);
    }
    return table;
}

}  // namespace oribi::wasm
