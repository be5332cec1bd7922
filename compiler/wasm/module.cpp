#include "compiler/wasm/module.hpp"

#include <algorithm>

namespace oribi::wasm {

Type Module::local_type(std::uint32_t function, std::uint32_t local) const {
    const std::vector<Type>& params = signatures[functions[function].type].params;
    if (local < params.size()) return params[local];
    const auto declared = static_cast<std::uint32_t>(local - params.size());
    return std::ranges::upper_bound(body_of(function).locals, declared, {}, &Body::LocalGroup::end)->type;
}

std::size_t Module::widest_type() const {
    std::size_t widest = 0;
    for (const FunctionType& type : types) widest = std::max({widest, type.params.size(), type.results.size()});
    return widest;
}

const Export* Module::find_export(std::string_view name) const {
    const auto found = std::ranges::find(exports, name, &Export::name);
    return found == exports.end() ? nullptr : &*found;
}

std::optional<std::vector<std::optional<std::uint32_t>>> Module::constant_table() const {
    std::vector<std::optional<std::uint32_t>> slots;
    for (const ElementSegment& segment : elements) {
        const std::uint64_t end = std::uint64_t{segment.offset.u32()} + segment.elements.size();
        if (end > tables[0].size.initial) return std::nullopt;
        if (end > slots.size()) slots.resize(end);
        std::ranges::transform(segment.elements, slots.begin() + segment.offset.u32(), &Initializer::u32);
    }
    return slots;
}

}  // namespace oribi::wasm
