#pragma once

#include <oribi/value.hpp>
#include "compiler/wasm/op_table.hpp"

#include <algorithm>

namespace oribi::differential {

/// An instruction by its name. A misspelt one does not compile.
struct Named {
    consteval Named(const char* name) : row{*std::ranges::find(wasm::op_table, name, &wasm::OpInfo::name)} {}
    wasm::OpInfo row;
};

[[nodiscard]] constexpr const wasm::OpInfo& typed_select() {
    return *std::ranges::find(wasm::op_table, wasm::Immediate::value_types, &wasm::OpInfo::immediate);
}

/// Appends pieces of the binary format.
class Writer {
public:
    Writer& byte(std::uint8_t value) {
        bytes.push_back(std::byte{value});
        return *this;
    }

    Writer& type(ValueType type) { return byte(static_cast<std::uint8_t>(type)); }

    Writer& raw(Bytes more) {
        bytes.insert(bytes.end(), more.begin(), more.end());
        return *this;
    }

    Writer& number(std::uint64_t value) {
        for (; value >= 0x80; value >>= 7) byte(value | 0x80);
        return byte(value);
    }

    Writer& signed_number(std::int64_t value) {
        for (; value < -0x40 || value >= 0x40; value >>= 7) byte(value | 0x80);
        return byte(value & 0x7f);
    }

    Writer& sized(Bytes content) { return number(content.size()).raw(content); }
    Writer& name(std::string_view text) { return sized(std::as_bytes(std::span{text})); }

    /// A count, and then what `write` makes of each item.
    Writer& list(const auto& items, auto write) {
        number(std::size(items));
        for (const auto& item : items) write(item);
        return *this;
    }

    Writer& op(const wasm::OpInfo& row) {
        if (row.opcode > 0xffff) return byte(row.opcode >> 12).number(row.opcode & 0xfff);
        return row.opcode > 0xff ? byte(row.opcode >> 8).number(row.opcode & 0xff) : byte(row.opcode);
    }
    Writer& op(Named name) { return op(name.row); }
    Writer& op(Named name, std::uint32_t index) { return op(name.row).number(index); }

    Writer& i32(std::uint32_t value) { return constant(value); }

    /// A reference is null.
    Writer& constant(const Value& value) {
        const Bytes bits = std::as_bytes(std::span{&value.bits(), 1});
        switch (value.type()) {
        case ValueType::i32: return op("i32.const").signed_number(value.as<std::int32_t>());
        case ValueType::i64: return op("i64.const").signed_number(value.as<std::int64_t>());
        case ValueType::f32: return op("f32.const").raw(bits.first(4));
        case ValueType::f64: return op("f64.const").raw(bits.first(8));
        case ValueType::v128: return op("v128.const").raw(bits);
        default: return op("ref.null").type(value.type());
        }
    }

    std::vector<std::byte> bytes;
};

}  // namespace oribi::differential
