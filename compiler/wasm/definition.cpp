#include "compiler/wasm/definition.hpp"

#include <algorithm>

namespace oribi::wasm {

Field Field::of(Type type) noexcept {
    switch (type.kind()) {
    case ValueType::i64: return {type, Shape::i64};
    case ValueType::f32: return {type, Shape::f32};
    case ValueType::f64: return {type, Shape::f64};
    case ValueType::v128: return {type, Shape::i64x2};
    default: return {type, Shape::i32};
    }
}

std::uint32_t lay_out(std::span<Field> fields) noexcept {
    std::uint32_t end = length_offset;
    for (Field& field : fields) {
        const std::uint32_t alignment = std::min(field.bytes(), granule_bytes);
        field.offset = (end + alignment - 1) / alignment * alignment;
        end = field.offset + field.bytes();
    }
    return static_cast<std::uint32_t>(whole_granules(end));
}

}  // namespace oribi::wasm
