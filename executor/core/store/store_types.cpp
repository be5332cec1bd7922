#include "executor/core/store/store_types.hpp"

#include <oribi/resource_error.hpp>

namespace oribi::core {
namespace {

/// Calls `visit` with the first index of each recursion group that equals no earlier one in its module.
void for_each_distinct_group(const wasm::Module& module, auto visit) {
    for (std::uint32_t first = 0; first < module.definitions.size(); first += module.definitions[first].group_size)
        if (module.canonical_types[first] == first) visit(first);
}

StoreType store_type_of(const wasm::Definition& definition, std::span<const std::uint32_t> numbers) {
    StoreType type{{definition.form, definition.depth, definition.depth != 0 ? numbers[definition.supertype] : 0}};
    if (definition.form == wasm::Form::struct_) type.set_fields(definition.fields, definition.bytes);
    if (definition.form == wasm::Form::array) {
        type.bytes = wasm::elements_offset;
        type.element_bytes = definition.fields[0].bytes();
        type.has_traced_elements = definition.fields[0].type.is_traced();
    }
    return type;
}

}  // namespace

void StoreType::set_fields(std::span<const wasm::Field> fields, std::uint32_t size) {
    bytes = size;
    for (const wasm::Field& field : fields)
        if (field.type.is_traced()) traced_offsets.push_back(field.offset);
}

std::vector<std::uint32_t> StoreTypes::add(const std::shared_ptr<const wasm::Module>& module) {
    if (!first_) {
        numbers_of_first_ = number(*module, false);
        first_ = module;
        return numbers_of_first_;
    }
    const auto number_of_first = [&](std::uint32_t index) { return numbers_of_first_[index]; };
    if (!numbers_of_first_.empty())
        for_each_distinct_group(*first_, [&](std::uint32_t first) {
            groups_.emplace(key_of_group(*first_, first, number_of_first), numbers_of_first_[first]);
        });
    numbers_of_first_.clear();
    return number(*module, true);
}

std::vector<std::uint32_t> StoreTypes::number(const wasm::Module& module, bool finds_equal_groups) {
    std::vector<std::uint32_t> numbers(module.definitions.size());
    types_.reserve(finds_equal_groups ? 0 : size() + numbers.size());
    for_each_distinct_group(module, [&](std::uint32_t first) {
        const std::uint32_t count = module.definitions[first].group_size;
        wasm::GroupKey key;
        if (finds_equal_groups) key = key_of_group(module, first, [&](std::uint32_t index) { return numbers[index]; });
        const auto known = groups_.find(key);
        const std::uint32_t start = known != groups_.end() ? known->second : size();
        for (std::uint32_t i = 0; i < count; ++i) numbers[first + i] = start + i;
        if (known != groups_.end()) return;
        if (count > layout::max_store_types - size()) throw ResourceError{"a store has too many types"};
        for (std::uint32_t i = 0; i < count; ++i)
            types_.push_back(store_type_of(module.definitions[first + i], numbers));
        if (finds_equal_groups) groups_.emplace(std::move(key), start);
    });
    for (std::size_t index = 0; index < numbers.size(); ++index)
        numbers[index] = numbers[module.canonical_types[index]];
    return numbers;
}

wasm::Type StoreTypes::type_of(ValueType kind, std::uint32_t header) const noexcept {
    const std::uint32_t number = number_of(header);
    const bool is_defined =
        kind == ValueType::funcref || (kind == ValueType::anyref && types_[number].form != wasm::Form::function);
    return (is_defined ? wasm::Type::defined(kind, number) : kind).non_null();
}

}  // namespace oribi::core
