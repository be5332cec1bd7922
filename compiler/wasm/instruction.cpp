#include "compiler/wasm/instruction.hpp"

#include "compiler/wasm/op_table.hpp"

#include <algorithm>
#include <bit>

namespace oribi::wasm {
namespace {

constexpr std::uint8_t misc_prefix = 0xfc;
constexpr std::uint8_t simd_prefix = 0xfd;

constexpr std::size_t position_of(std::uint16_t opcode) {
    return opcode < 0x100 ? opcode : opcode - (misc_prefix << 8) + 0x100;
}

constexpr auto rows_by_opcode = [] {
    std::array<const OpInfo*, 0x300> rows{};
    for (const OpInfo& row : op_table) rows[position_of(row.opcode)] = &row;
    return rows;
}();
static_assert(std::ranges::adjacent_find(op_table, std::ranges::greater_equal{}, &OpInfo::opcode) == std::end(op_table),
              "opcodes ascend, so none repeats");

/// Those of one byte that every rule set has.
constexpr auto common_rows = [] {
    std::array<const OpInfo*, 0x100> rows{};
    for (const OpInfo& row : op_table)
        if (row.feature() == Feature::mvp) rows[row.opcode] = &row;
    return rows;
}();

std::optional<Feature> later_proposal(std::uint8_t first, std::uint32_t second) {
    if ((first >= 0x06 && first <= 0x0a) || first == 0x18 || first == 0x19 || first == 0x1f) return Feature::exceptions;
    if (first == 0x12 || first == 0x13) return Feature::tail_calls;
    if (first == 0x14 || first == 0x15 || (first >= 0xd4 && first <= 0xd6)) return Feature::function_references;
    if (first == 0xd3 || first == 0xfb) return Feature::garbage_collection;
    if (first == 0xfe) return Feature::threads;
    if (first == simd_prefix && second >= 0x100 && second <= 0x113) return Feature::relaxed_simd;
    return std::nullopt;
}

}  // namespace

Types only(ValueType type) {
    using enum ValueType;
    static constexpr std::array all{i32, i64, f32, f64, v128, funcref, externref};
    return {std::ranges::find(all, type), 1};
}

const OpInfo& InstructionReader::rare_opcode(std::uint8_t first) {
    const bool prefixed = first == misc_prefix || first == simd_prefix;
    const std::uint32_t second = prefixed ? in_.u32() : 0;
    const auto code = static_cast<std::uint16_t>(prefixed ? first << 8 | second : first);
    const OpInfo* row = second < 0x100 ? rows_by_opcode[position_of(code)] : nullptr;
    if (row == nullptr) [[unlikely]] {
        if (const auto feature = later_proposal(first, second)) Dialect::refuse(in_, *feature);
        in_.malformed("unknown opcode");
    }
    if (!dialect_.wasm2) dialect_.require(in_, row->feature());
    return *row;
}

std::uint32_t InstructionReader::table() {
    // In 1.0 this is a zero byte, and linkers that pad it for relocation do so only with reference types on.
    if (in_.peek() != 0) dialect_.require(in_, Feature::reference_types);
    return in_.index(module_.tables.size(), "table");
}

std::uint32_t InstructionReader::data() {
    if (!module_.data_count) in_.malformed("a data count section is required");
    return in_.index(*module_.data_count, "data segment");
}

void InstructionReader::memory() {
    if (in_.byte() != 0) Dialect::refuse(in_, Feature::multi_memory);
    if (!module_.memory) in_.invalid("unknown memory");
}

void InstructionReader::block_type() {
    current_.params = current_.results = {};
    const std::uint8_t first = in_.peek();
    if (first == 0x40 || (first == 0 && dialect_.lax_encodings)) {
        in_.byte();
    } else if (first > 0x40 && first < 0x80) {
        current_.results = only(dialect_.value_type(in_));
    } else {
        dialect_.require(in_, Feature::multi_value);
        const auto type = static_cast<std::uint64_t>(in_.signed_leb(33));
        if (type >= module_.types.size()) in_.invalid("unknown type for a block");
        current_.params = module_.types[type].params;
        current_.results = module_.types[type].results;
    }
}

void InstructionReader::memarg() {
    const std::uint32_t alignment = in_.u32();
    if (alignment >> 6 == 1) Dialect::refuse(in_, Feature::multi_memory);
    current_.offset = in_.u32();
    if (!module_.memory) in_.invalid("unknown memory");
    if (alignment > static_cast<unsigned>(std::countr_zero(bytes_of(current_.info->stored))))
        in_.invalid("alignment is larger than natural");
    Dialect::limit(in_, "static offset", current_.offset, dialect_.static_offset, Limit::static_offset);
}

void InstructionReader::literal() {
    const Shape shape = current_.info->result;
    current_.bits = {};
    if (shape == Shape::i32)
        current_.bits[0] = static_cast<std::uint32_t>(in_.signed_leb(32));
    else if (shape == Shape::i64)
        current_.bits[0] = static_cast<std::uint64_t>(in_.signed_leb(64));
    else
        std::memcpy(current_.bits.data(), in_.bytes(bytes_of(shape)).data(), bytes_of(shape));
}

void InstructionReader::lane(unsigned lanes) {
    current_.lane = in_.byte();
    if (current_.lane >= lanes) in_.invalid("lane index out of range");
}

const Instruction& InstructionReader::next() {
    Instruction& out = current_;
    const std::uint8_t first = in_.byte();
    out.info = common_rows[first] != nullptr ? common_rows[first] : &rare_opcode(first);
    switch (out.info->immediate) {
    case Immediate::none: out.results = {}; break;
    case Immediate::block_type: block_type(); break;
    case Immediate::label:
    case Immediate::local: out.index = in_.u32(); break;
    case Immediate::labels: {
        const std::uint32_t count = in_.count();
        Dialect::limit(in_, "br_table labels", count, dialect_.list_elements);
        labels_.resize(count);
        for (std::uint32_t& label : labels_) label = in_.u32();
        out.labels = labels_;
        out.index = in_.u32();
        break;
    }
    case Immediate::function: out.index = in_.index(module_.functions.size(), "function"); break;
    case Immediate::type_and_table:
        out.index = module_.canonical_types[in_.index(module_.types.size(), "type")];
        out.second = table();
        break;
    case Immediate::value_types:
        if (in_.u32() != 1) in_.invalid("select names one type");
        out.results = only(dialect_.value_type(in_));
        break;
    case Immediate::reference_type: out.results = only(dialect_.reference_type(in_)); break;
    case Immediate::global: out.index = in_.index(module_.globals.size(), "global"); break;
    case Immediate::table: out.index = table(); break;
    case Immediate::two_tables:
        out.index = table();
        out.second = table();
        break;
    case Immediate::element: out.index = in_.index(module_.elements.size(), "element segment"); break;
    case Immediate::element_and_table:
        out.index = in_.index(module_.elements.size(), "element segment");
        out.second = table();
        break;
    case Immediate::memory: memory(); break;
    case Immediate::two_memories:
        memory();
        memory();
        break;
    case Immediate::data: out.index = data(); break;
    case Immediate::data_and_memory:
        out.index = data();
        memory();
        break;
    case Immediate::memarg: memarg(); break;
    case Immediate::memarg_and_lane: memarg(); [[fallthrough]];
    case Immediate::lane: lane(lanes_of(out.info->indexed())); break;
    case Immediate::literal: literal(); break;
    case Immediate::shuffle:
        literal();
        if (((out.bits[0] | out.bits[1]) & 0xe0e0'e0e0'e0e0'e0e0) != 0) in_.invalid("lane index out of range");
        break;
    }
    return out;
}

}  // namespace oribi::wasm
