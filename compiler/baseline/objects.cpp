// Structs, arrays, `i31` and casts, in the heap that heap_layout.hpp describes.

#include "compiler/wasm/objects.hpp"
#include "compiler/baseline/convention.hpp"
#include "compiler/baseline/function.hpp"
#include "memory/heap_layout.hpp"

namespace oribi::baseline {
namespace {

using wasm::Op;

/// The runtime makes an object that is larger than this.
constexpr std::uint64_t most_bytes_inline = 256;

Value low_half(Value reference) {
    reference.type = ValueType::i32;
    return reference;
}

void find_heap(Assembler& out) { out.mov(rdx, ptr[instance + offsetof(layout::Instance, heap)]); }

}  // namespace

void FunctionCompiler::find_object(const Value& reference) {
    out_.move(Value::of(ValueType::i32, eax), low_half(reference));
    out_.test(eax, eax);
    out_.jump_if(Condition::equal, out_.trap(TrapKind::null_reference));
    find_heap(out_);
}

void FunctionCompiler::find_element(const Value& array, const Value& index) {
    find_object(array);
    out_.move(Value::of(ValueType::i32, ecx), index);
    out_.cmp(ecx, ptr[rdx + rax + wasm::length_offset]);
    out_.jump_if(Condition::above_or_equal, out_.trap(TrapKind::array_out_of_bounds));
    out_.shl(ecx, std::countr_zero(links_->module.field(step_->index, 0).bytes()));
    out_.add(eax, ecx);
}

void FunctionCompiler::load_field(const Value& to, const wasm::Field& field) {
    const Xbyak::Address from{8 * field.bytes(), false, rdx + rax + field.offset};
    if (field.type.kind() == ValueType::funcref) {
        out_.mov(eax, from);
        out_.and_(eax, layout::max_store_functions - 1);
        out_.mov(to.gpr64(), ptr[rdx + rax * 8 + layout::heap_functions_offset]);
    } else if (field.is_packed()) {
        row().is_signed() ? out_.movsx(to.gpr(), from) : out_.movzx(to.gpr(), from);
    } else if (to.is_integer()) {
        out_.mov(to.gpr64().changeBit(from.getBit()), from);
    } else {
        out_.add(rax, rdx);
        out_.move(to, Value::at(to.type, rax, field.offset));
    }
}

// It leaves `rax` and `rdx` alone.
void FunctionCompiler::store_field(const wasm::Field& field, const Value& from) {
    const Xbyak::Address to = ptr[rdx + rax + field.offset];
    if (from.type == ValueType::v128) {
        out_.move(Value::of(from.type, xmm0), from);
        return out_.movups(to, xmm0);
    }
    out_.move(Value::of(from.type, rcx), from);
    if (field.type.kind() == ValueType::funcref) {
        Label is_null;
        out_.test(rcx, rcx);
        out_.jump_if(Condition::equal, is_null);
        out_.mov(ecx, ptr[rcx + offsetof(layout::FunctionRef, number)]);
        out_.bind(is_null);
    }
    out_.mov(to, rcx.changeBit(static_cast<int>(8 * field.bytes())));
}

void FunctionCompiler::get_field() {
    const wasm::Field& field = links_->module.field(step_->index, step_->second);
    const bool is_element = row().op >= Op::array_get;
    const Value index = is_element ? stack_.pop() : Value{}, object = stack_.pop();
    const Value result = stack_.result(held_as(field.type.kind()));
    is_element ? find_element(object, index) : find_object(object);
    load_field(result, field);
    stack_.push(result);
}

void FunctionCompiler::set_field() {
    const wasm::Field& field = links_->module.field(step_->index, step_->second);
    const bool is_element = row().op == Op::array_set;
    const Value value = stack_.pop(), index = is_element ? stack_.pop() : Value{}, object = stack_.pop();
    is_element ? find_element(object, index) : find_object(object);
    if (field.type.is_traced()) {
        out_.lea(ecx, ptr[rax + field.offset]);
        out_.shr(ecx, layout::heap_card_shift);
        out_.mov(byte[rdx + rcx + layout::heap_cards_offset], 1);
    }
    store_field(field, value);
}

// It leaves the operands on the stack, and a result in `rax`. None but they may be in a register.
void FunctionCompiler::execute_on_objects() {
    const wasm::Module& module = links_->module;
    const auto [operands, result] = effect_on_objects(module, row().op, step_->index, step_->second);
    for (std::size_t i = 0; const Value& value : stack_.top(operands))
        out_.move(transfer_cell(module, value.type, i++), value);
    execute_on_transfer(row().op, step_->index, step_->second);
    out_.check_stop();
    if (result) out_.move(Value::of(ValueType::i64, rax), transfer_cell(module, *result, 0));
}

// It leaves the stack and the result as `execute_on_objects` does.
void FunctionCompiler::allocate() {
    const wasm::Definition& definition = links_->module.definitions[step_->index];
    const std::optional<std::uint64_t> bytes = fixed_bytes(links_->module, row().op, step_->index, step_->second);
    if (!bytes || *bytes > most_bytes_inline) return execute_on_objects();

    Label is_full, done;
    find_heap(out_);
    out_.mov(rax, ptr[rdx + layout::heap_cursor_offset]);
    out_.lea(rcx, ptr[rax + *bytes]);
    out_.cmp(rcx, ptr[rdx + layout::heap_limit_offset]);
    out_.jump_if(Condition::above, is_full);
    out_.mov(ptr[rdx + layout::heap_cursor_offset], rcx);
    out_.mov(ecx, ptr[instance + layout::type_header_offset(step_->index)]);
    out_.mov(ptr[rdx + rax], rcx);  // This clears the 32 bits after the header too.
    if (row().op == Op::array_new_fixed) out_.mov(dword[rdx + rax + wasm::length_offset], step_->second);
    if (row().op == Op::struct_new_default)
        for (std::uint64_t at = wasm::granule_bytes; at < *bytes; at += wasm::granule_bytes)
            out_.mov(qword[rdx + rax + at], 0);
    const std::uint32_t operands = effect_on_objects(links_->module, row().op, step_->index, step_->second).operands;
    for (std::uint32_t i = 0; const Value& value : stack_.top(operands))
        store_field(initialised_field(definition, i++), value);
    out_.jump(done);
    out_.bind(is_full);
    execute_on_objects();
    out_.bind(done);
}

void FunctionCompiler::jump_unless_instance(const Value& reference, Label& fails) {
    using wasm::Cast;
    const wasm::Type type = wasm::Type::from_bits(step_->second);
    const Cast cast = cast_to(links_->module, type);
    Label passes;
    out_.move(Value::of(ValueType::i64, rax), reference);
    out_.test(rax, rax);
    out_.jump_if(Condition::equal, type.has_default() ? passes : fails);
    const auto unless_set = [&](std::uint32_t bits) {
        out_.test(al, bits);
        out_.jump_if(Condition::equal, fails);
    };
    if (cast == Cast::never) out_.jump(fails);
    if (cast == Cast::i31) unless_set(layout::i31_tag);
    if (cast == Cast::eq) {
        out_.test(al, layout::i31_tag);
        out_.jump_if(Condition::not_equal, passes);
    }
    if (cast >= Cast::eq) {
        find_heap(out_);
        if (type.kind() == ValueType::funcref) {
            out_.mov(eax, ptr[rax + offsetof(layout::FunctionRef, header)]);
        } else {
            out_.test(al, layout::reference_tags);
            out_.jump_if(Condition::not_equal, fails);
            out_.mov(eax, eax);
            out_.mov(eax, ptr[rdx + rax]);
        }
    }
    if (cast == Cast::eq) unless_set(layout::form_mask);
    if (cast == Cast::form) unless_set(static_cast<std::uint32_t>(form_of(type)));
    if (cast == Cast::supertype) {
        out_.and_(eax, layout::header_mask);
        out_.mov(eax, ptr[rdx + rax + layout::supertypes_offset(links_->module.definitions[*type.index()].depth)]);
    }
    if (cast >= Cast::header) {
        out_.cmp(eax, ptr[instance + layout::type_header_offset(*type.index())]);
        out_.jump_if(Condition::not_equal, fails);
    }
    out_.bind(passes);
}

void FunctionCompiler::branch_on_cast() {
    Label fails, past;
    const bool on_failure = row().op == Op::br_on_cast_fail;
    jump_unless_instance(stack_.top(1)[0], on_failure ? fails : past);
    if (on_failure) out_.jump(past);
    out_.bind(fails);
    branch(scope(step_->index));
    out_.bind(past);
}

void FunctionCompiler::on_objects() {
    const auto [operands, result] = effect_on_objects(links_->module, row().op, step_->index, step_->second);
    const auto untag = [&] { row().is_signed() ? out_.sar(eax, 1) : out_.shr(eax, 1); };
    switch (const Op op = row().op) {
    case Op::struct_get:
    case Op::struct_get_s:
    case Op::struct_get_u:
    case Op::array_get:
    case Op::array_get_s:
    case Op::array_get_u: return get_field();
    case Op::struct_set:
    case Op::array_set: return set_field();
    case Op::any_convert_extern:
    case Op::extern_convert_any: return;
    case Op::ref_cast: return jump_unless_instance(stack_.top(1)[0], out_.trap(TrapKind::failed_cast));
    case Op::ref_test: {
        Label fails;
        out_.mov(ecx, 0);
        jump_unless_instance(stack_.top(1)[0], fails);
        out_.mov(ecx, 1);
        out_.bind(fails);
        out_.mov(eax, ecx);
        break;
    }
    case Op::ref_eq:
        out_.move(Value::of(ValueType::i64, rax), stack_.pop());
        out_.move(Value::of(ValueType::i64, rcx), stack_.pop());
        out_.cmp(rax, rcx);
        return conclude(Condition::equal);
    case Op::ref_i31:
        out_.move(Value::of(ValueType::i32, eax), stack_.top(1)[0]);
        out_.lea(eax, ptr[rax + rax + layout::i31_tag]);
        break;
    case Op::i31_get_s:
    case Op::i31_get_u:
        find_object(stack_.top(1)[0]);
        untag();
        break;
    case Op::array_len:
        find_object(stack_.top(1)[0]);
        out_.mov(eax, ptr[rdx + rax + wasm::length_offset]);
        break;
    default: stack_.free_registers(operands); wasm::allocates(op) ? allocate() : execute_on_objects();
    }
    stack_.drop_to(stack_.height() - operands);
    if (!result) return;
    const Value place = stack_.result(held_as(*result));
    out_.move(place, Value::of(place.type, rax));
    stack_.push(place);
}

}  // namespace oribi::baseline
