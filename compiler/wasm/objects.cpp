#include "compiler/wasm/objects.hpp"

namespace oribi::wasm {
namespace {

constexpr Type integer = ValueType::i32;
constexpr Type any_i31{ValueType::anyref, Abstract::i31};

void check_field(const Module& module, const Reader& in, const Instruction& instruction) {
    const Op op = instruction.info->op;
    const Field& field = module.field(instruction.index, instruction.second);
    const bool is_plain_get = op == Op::struct_get || op == Op::array_get;
    const bool extends =
        op == Op::struct_get_s || op == Op::struct_get_u || op == Op::array_get_s || op == Op::array_get_u;
    if ((is_plain_get && field.is_packed()) || (extends && !field.is_packed()))
        in.invalid("type mismatch: a field is read with a sign or with zeros exactly if it is packed");
    if (!is_plain_get && !extends && !allocates(op) && !field.is_mutable) in.invalid("the field or array is immutable");

    const Immediate source = instruction.info->immediate;
    if (source == Immediate::array_and_data && field.type.is_reference())
        in.invalid("type mismatch: an array of references cannot be read from a data segment");
    if (source == Immediate::array_and_element && !module.matches(module.elements[instruction.second].type, field.type))
        in.invalid("type mismatch between an element segment and an array");
    if (source != Immediate::two_arrays) return;
    if (const Field& from = module.field(instruction.second, 0);
        from.stored != field.stored || !module.matches(from.type, field.type))
        in.invalid("type mismatch between two arrays");
}

/// The same as `type_on_objects`, for an instruction that names a field or an array.
std::optional<Type> type_on_field(const Module& module, const Instruction& instruction, std::vector<Type>& params) {
    const Type object = module.reference_to(instruction.index);
    const Type value = module.field(instruction.index, instruction.second).type;
    switch (instruction.info->op) {
    case Op::array_new_fixed: params.assign(instruction.second, value); return object.non_null();
    case Op::array_new: params = {value, integer}; return object.non_null();
    case Op::array_new_default: params = {integer}; return object.non_null();
    case Op::array_new_data:
    case Op::array_new_elem: params = {integer, integer}; return object.non_null();
    case Op::struct_get:
    case Op::struct_get_s:
    case Op::struct_get_u: params = {object}; return value;
    case Op::array_get:
    case Op::array_get_s:
    case Op::array_get_u: params = {object, integer}; return value;
    case Op::struct_set: params = {object, value}; break;
    case Op::array_set: params = {object, integer, value}; break;
    case Op::array_fill: params = {object, integer, value, integer}; break;
    case Op::array_copy: params = {object, integer, module.reference_to(instruction.second), integer, integer}; break;
    default: params = {object, integer, integer, integer};
    }
    return std::nullopt;
}

}  // namespace

Effect effect_on_objects(const Module& module, Op op, std::uint32_t index, std::uint32_t second) {
    using enum ValueType;
    switch (op) {
    case Op::struct_new: return {static_cast<std::uint32_t>(module.definitions[index].fields.size()), anyref};
    case Op::struct_new_default: return {0, anyref};
    case Op::array_new_fixed: return {second, anyref};
    case Op::array_new:
    case Op::array_new_data:
    case Op::array_new_elem: return {2, anyref};
    case Op::struct_get:
    case Op::struct_get_s:
    case Op::struct_get_u: return {1, module.field(index, second).type.kind()};
    case Op::array_get:
    case Op::array_get_s:
    case Op::array_get_u: return {2, module.field(index, second).type.kind()};
    case Op::struct_set: return {2, std::nullopt};
    case Op::array_set: return {3, std::nullopt};
    case Op::array_fill:
    case Op::array_init_data:
    case Op::array_init_elem: return {4, std::nullopt};
    case Op::array_copy: return {5, std::nullopt};
    case Op::ref_cast: return {1, Type::from_bits(second).kind()};
    case Op::ref_eq: return {2, i32};
    case Op::array_new_default:
    case Op::ref_i31:
    case Op::any_convert_extern: return {1, anyref};
    case Op::extern_convert_any: return {1, externref};
    default: return {1, i32};
    }
}

std::optional<Type> type_on_objects(const Module& module, const Reader& in, const Instruction& instruction, Type top,
                                    std::vector<Type>& params) {
    const Op op = instruction.info->op;
    params.clear();
    if ((op == Op::struct_new_default || op == Op::array_new_default) &&
        !module.definitions[instruction.index].has_default)
        in.invalid("a field that cannot be null has no default");
    switch (op) {
    case Op::struct_new:
        for (const Field& field : module.definitions[instruction.index].fields) params.push_back(field.type);
        [[fallthrough]];
    case Op::struct_new_default: return module.reference_to(instruction.index).non_null();
    case Op::array_len: params = {{ValueType::anyref, Abstract::array}}; return integer;
    case Op::ref_test: params = {instruction.type.kind()}; return integer;
    case Op::ref_cast: params = {instruction.type.kind()}; return instruction.type;
    case Op::ref_eq: params.assign(2, {ValueType::anyref, Abstract::eq}); return integer;
    case Op::ref_i31: params = {integer}; return any_i31.non_null();
    case Op::i31_get_s:
    case Op::i31_get_u: params = {any_i31}; return integer;
    case Op::any_convert_extern: params = {ValueType::externref}; return Type{ValueType::anyref}.with_null_of(top);
    case Op::extern_convert_any: params = {ValueType::anyref}; return Type{ValueType::externref}.with_null_of(top);
    default: check_field(module, in, instruction); return type_on_field(module, instruction, params);
    }
}

std::optional<std::uint64_t> fixed_bytes(const Module& module, Op op, std::uint32_t index, std::uint32_t second) {
    if (op == Op::struct_new || op == Op::struct_new_default) return module.definitions[index].bytes;
    return op == Op::array_new_fixed ? std::optional{module.field(index, 0).array_bytes(second)} : std::nullopt;
}

Field initialised_field(const Definition& definition, std::uint32_t position) {
    if (definition.form == Form::struct_) return definition.fields[position];
    Field element = definition.fields[0];
    element.offset += position * element.bytes();
    return element;
}

Cast cast_to(const Module& module, Type type) {
    if (const auto index = type.index()) return module.definitions[*index].is_final ? Cast::header : Cast::supertype;
    if (type.is(Abstract::top)) return Cast::always;
    if (type.is(Abstract::bottom)) return Cast::never;
    if (type.is(Abstract::i31)) return Cast::i31;
    return type.is(Abstract::eq) ? Cast::eq : Cast::form;
}

}  // namespace oribi::wasm
