#include "compiler/wasm/instruction.hpp"

#include "compiler/wasm/op_table.hpp"

#include <algorithm>
#include <bit>

namespace oribi::wasm {
namespace {

constexpr std::uint8_t objects_prefix = 0xfb, simd_prefix = 0xfd, atomic_prefix = 0xfe;

/// Opcodes of one byte come first, and then so many for each prefix.
constexpr std::uint32_t positions_of_prefix = 0x120;

constexpr std::size_t position_of(std::uint32_t prefix, std::uint32_t number) {
    return 0x100 + (prefix - objects_prefix) * positions_of_prefix + std::min(number, positions_of_prefix - 1);
}

constexpr std::size_t position_of(std::uint32_t opcode) {
    if (opcode > 0xffff) return position_of(opcode >> 12, opcode & 0xfff);
    return opcode < 0x100 ? opcode : position_of(opcode >> 8, opcode & 0xff);
}

/// The last position after each prefix is empty, and stands for all that are larger.
constexpr auto rows_by_opcode = [] {
    std::array<const OpInfo*, position_of(atomic_prefix + 1, 0)> rows{};
    for (const OpInfo& row : op_table) rows[position_of(row.opcode)] = &row;
    return rows;
}();
static_assert(rows_by_opcode[position_of(simd_prefix, positions_of_prefix)] == nullptr);
static_assert(std::ranges::adjacent_find(op_table, std::ranges::greater_equal{}, &OpInfo::opcode) == std::end(op_table),
              "opcodes ascend, so none repeats");

}  // namespace

constinit const std::array<const OpInfo*, 0x100> InstructionReader::common_rows = []() noexcept {
    std::array<const OpInfo*, 0x100> rows{};
    for (const OpInfo& row : op_table)
        if (row.feature == Feature::mvp) rows[row.opcode] = &row;
    return rows;
}();

Types only(ValueType type) {
    using enum ValueType;
    static constexpr std::array all{i32, i64, f32, f64, v128, funcref, externref, anyref, exnref};
    return {std::ranges::find(all, type), 1};
}

const OpInfo& InstructionReader::rare_opcode(std::uint8_t first) {
    if (first == objects_prefix) dialect_.require(in_, Feature::garbage_collection);
    if (first == atomic_prefix) dialect_.require(in_, Feature::threads);
    const bool is_prefix = first >= objects_prefix && first <= atomic_prefix;
    const OpInfo* const row = rows_by_opcode[is_prefix ? position_of(first, in_.u32()) : first];
    if (row == nullptr) [[unlikely]]
        in_.malformed("unknown opcode");
    dialect_.require(in_, row->feature);
    return *row;
}

std::uint32_t read_type_index(const Module& module, Reader& in, Form form) {
    constexpr std::array<std::string_view, 3> forms{"a function", "a struct", "an array"};
    const std::uint32_t index = in.index(module.types.size(), "type");
    if (module.definitions[index].form != form)
        in.invalid("type " + std::to_string(index) + " is not " + std::string{forms[static_cast<std::size_t>(form)]});
    return module.canonical_types[index];
}

std::uint32_t InstructionReader::element() { return in_.index(module_.elements.size(), "element segment"); }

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
        one_result(dialect_.value_type(in_, module_));
    } else {
        dialect_.require(in_, Feature::multi_value);
        const auto type = static_cast<std::uint64_t>(in_.signed_leb(33));
        if (type >= module_.types.size() || module_.definitions[type].form != Form::function)
            in_.invalid("unknown type for a block");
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
    const auto natural = static_cast<unsigned>(std::countr_zero(bytes_of(current_.info->stored)));
    if (alignment > natural) in_.invalid("alignment is larger than natural");
    if (alignment < natural && current_.info->is_atomic())
        in_.invalid("the alignment of an atomic access must be natural");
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

void InstructionReader::object_immediates() {
    const Immediate immediate = current_.info->immediate;
    const bool is_struct = immediate == Immediate::struct_type || immediate == Immediate::field;
    current_.index = read_type_index(module_, in_, is_struct ? Form::struct_ : Form::array);
    std::uint32_t& second = current_.second;
    switch (immediate) {
    case Immediate::field: second = in_.index(module_.definitions[current_.index].fields.size(), "field"); break;
    case Immediate::array_and_length:
        second = in_.u32();
        Dialect::limit(in_, "operands of array.new_fixed", second, max_fields);
        break;
    case Immediate::array_and_data: second = data(); break;
    case Immediate::array_and_element: second = element(); break;
    case Immediate::two_arrays: second = read_type_index(module_, in_, Form::array); break;
    default: second = 0;
    }
}

void InstructionReader::cast_branch() {
    const std::uint8_t nullable = in_.byte();
    if (nullable > 3) in_.malformed("unknown flags of a cast");
    current_.index = in_.u32();
    const auto type = [&](std::uint8_t bit) {
        const Type reference = dialect_.heap_type(in_, module_);
        return (nullable & bit) != 0 ? reference : reference.non_null();
    };
    current_.source = type(1);
    current_.type = type(2);
    current_.second = current_.type.bits();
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
    case Immediate::type: out.index = read_type_index(module_, in_, Form::function); break;
    case Immediate::type_and_table:
        out.index = read_type_index(module_, in_, Form::function);
        out.second = table();
        break;
    case Immediate::value_types:
        if (in_.u32() != 1) in_.invalid("select names one type");
        one_result(dialect_.value_type(in_, module_));
        break;
    case Immediate::heap_type:
    case Immediate::non_null_heap_type: {
        const Type type = dialect_.heap_type(in_, module_);
        one_result(out.info->immediate == Immediate::heap_type ? type : type.non_null());
        out.second = out.type.bits();
        break;
    }
    case Immediate::label_and_cast: cast_branch(); break;
    case Immediate::struct_type:
    case Immediate::field:
    case Immediate::array_type:
    case Immediate::array_and_length:
    case Immediate::array_and_data:
    case Immediate::array_and_element:
    case Immediate::two_arrays: object_immediates(); break;
    case Immediate::zero:
        if (in_.byte() != 0) in_.malformed("a zero byte is expected");
        break;
    case Immediate::tag: out.index = in_.index(module_.tags.size(), "tag"); break;
    case Immediate::global: out.index = in_.index(module_.globals.size(), "global"); break;
    case Immediate::table: out.index = table(); break;
    case Immediate::two_tables:
        out.index = table();
        out.second = table();
        break;
    case Immediate::element: out.index = element(); break;
    case Immediate::element_and_table:
        out.index = element();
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
