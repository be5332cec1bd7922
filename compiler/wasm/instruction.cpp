#include "compiler/wasm/instruction.hpp"

#include "compiler/wasm/op_table.hpp"

#include <algorithm>
#include <bit>

namespace oribi::wasm {
namespace {

constexpr std::uint8_t misc_prefix = 0xfc;
constexpr std::uint8_t simd_prefix = 0xfd;

/// Opcodes of one byte come first, then those after each prefix.
constexpr std::uint32_t misc_start = 0x100, simd_start = 0x200, positions = 0x320;

constexpr std::size_t position_of(std::uint32_t opcode) {
    if (opcode > 0xffff) return simd_start + (opcode & 0xfff);
    return opcode < 0x100 ? opcode : misc_start + opcode - (misc_prefix << 8);
}

/// The last position after each prefix is empty, and stands for all that are larger.
constexpr auto rows_by_opcode = [] {
    std::array<const OpInfo*, positions> rows{};
    for (const OpInfo& row : op_table) rows[position_of(row.opcode)] = &row;
    return rows;
}();
static_assert(rows_by_opcode[simd_start - 1] == nullptr && rows_by_opcode.back() == nullptr);
static_assert(std::ranges::adjacent_find(op_table, std::ranges::greater_equal{}, &OpInfo::opcode) == std::end(op_table),
              "opcodes ascend, so none repeats");

std::optional<Feature> feature_without_rows(std::uint8_t first) {
    if (first == 0x06 || first == 0x07 || first == 0x09 || first == 0x18 || first == 0x19)
        return Feature::legacy_exceptions;
    if (first == 0xd3 || first == 0xfb) return Feature::garbage_collection;
    if (first == 0xfe) return Feature::threads;
    return std::nullopt;
}

}  // namespace

constinit const std::array<const OpInfo*, 0x100> InstructionReader::common_rows = []() noexcept {
    std::array<const OpInfo*, 0x100> rows{};
    for (const OpInfo& row : op_table)
        if (row.feature == Feature::mvp) rows[row.opcode] = &row;
    return rows;
}();

Types only(ValueType type) {
    using enum ValueType;
    static constexpr std::array all{i32, i64, f32, f64, v128, funcref, externref, exnref};
    return {std::ranges::find(all, type), 1};
}

const OpInfo& InstructionReader::rare_opcode(std::uint8_t first) {
    std::size_t position = first;
    if (first == misc_prefix) position = misc_start + std::min(in_.u32(), simd_start - misc_start - 1);
    if (first == simd_prefix) position = simd_start + std::min(in_.u32(), positions - simd_start - 1);
    const OpInfo* const row = rows_by_opcode[position];
    if (row == nullptr) [[unlikely]] {
        if (const auto feature = feature_without_rows(first)) Dialect::refuse(in_, *feature);
        in_.malformed("unknown opcode");
    }
    if (!dialect_.has(Feature::extended_constants)) dialect_.require(in_, row->feature);
    return *row;
}

std::uint32_t InstructionReader::type() { return module_.canonical_types[in_.index(module_.types.size(), "type")]; }

std::uint32_t InstructionReader::table() {
    // In 1.0 this is a zero byte, and linkers that pad it for relocation do so only with reference types on.
    if (in_.peek() != 0) dialect_.require(in_, Feature::reference_types);
    return in_.index(module_.tables.size(), "table");
}

std::uint32_t InstructionReader::data() {
    if (!module_.data_count) in_.malformed("a data count section is required");
    return in_.index(*module_.data_count, "data segment");
}

std::uint32_t InstructionReader::memory() {
    if (in_.peek() != 0) dialect_.require(in_, Feature::multi_memory);
    const std::uint32_t index = in_.u32();
    if (index >= module_.memories.size()) in_.invalid("unknown memory");
    return index;
}

void InstructionReader::one_result(Type type) {
    current_.type = type;
    current_.results = only(type.kind());
}

void InstructionReader::block_type() {
    current_.params = current_.results = {};
    current_.signature = nullptr;
    const std::uint8_t first = in_.peek();
    if (first == 0x40 || (first == 0 && dialect_.lax_encodings)) {
        in_.byte();
    } else if (first > 0x40 && first < 0x80) {
        one_result(dialect_.value_type(in_, module_.canonical_types));
    } else {
        dialect_.require(in_, Feature::multi_value);
        const auto type = static_cast<std::uint64_t>(in_.signed_leb(33));
        if (type >= module_.types.size()) in_.invalid("unknown type for a block");
        current_.params = module_.types[type].params;
        current_.results = module_.types[type].results;
        current_.signature = &module_.signatures[type];
    }
}

void InstructionReader::catches() {
    catches_.resize(in_.count());
    for (Catch& clause : catches_) {
        const std::uint8_t kind = in_.byte();
        if (kind > 3) in_.malformed("unknown kind of catch clause");
        clause = {kind < 2 ? in_.index(module_.tags.size(), "tag") : Catch::any_tag, (kind & 1) != 0, in_.u32()};
    }
    current_.catches = catches_;
}

void InstructionReader::memarg() {
    constexpr std::uint32_t names_memory = 0x40;
    std::uint32_t alignment = in_.u32();
    current_.index = 0;
    if (alignment / names_memory == 1) [[unlikely]] {
        dialect_.require(in_, Feature::multi_memory);
        alignment -= names_memory;
        current_.index = in_.u32();
    }
    const bool may_be_64 = dialect_.has(Feature::memory64);
    if (alignment >= names_memory && may_be_64) in_.malformed("unknown flags of an access");
    current_.offset = may_be_64 ? in_.u64() : in_.u32();
    if (current_.index >= module_.memories.size()) in_.invalid("unknown memory");
    if (alignment > static_cast<unsigned>(std::countr_zero(bytes_of(current_.info->stored))))
        in_.invalid("alignment is larger than natural");
    if (current_.offset >> 32 != 0 && !module_.memories[current_.index].is_64()) in_.invalid("offset out of range");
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

void InstructionReader::read_rest(std::uint8_t first) {
    Instruction& out = current_;
    if (out.info == nullptr) out.info = &rare_opcode(first);
    switch (out.info->immediate) {
    case Immediate::none: out.results = {}; break;
    case Immediate::block_type: block_type(); break;
    case Immediate::block_type_and_catches:
        block_type();
        catches();
        break;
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
    case Immediate::type: out.index = type(); break;
    case Immediate::type_and_table:
        out.index = type();
        out.second = table();
        break;
    case Immediate::value_types:
        if (in_.u32() != 1) in_.invalid("select names one type");
        one_result(dialect_.value_type(in_, module_.canonical_types));
        break;
    case Immediate::heap_type: one_result(dialect_.heap_type(in_, module_.canonical_types)); break;
    case Immediate::tag: out.index = in_.index(module_.tags.size(), "tag"); break;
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
    case Immediate::memory: out.index = memory(); break;
    case Immediate::two_memories:
        out.index = memory();
        out.second = memory();
        break;
    case Immediate::data: out.index = data(); break;
    case Immediate::data_and_memory:
        out.index = data();
        out.second = memory();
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
}

}  // namespace oribi::wasm
