// Each access is one instruction, in the order of the source. So it faults exactly where the module traps.

#include "compiler/baseline/function.hpp"

namespace oribi::baseline {
namespace {

using wasm::Op;
using In = Value::In;

/// The offset of the card table from the instance.
constexpr auto cards = -static_cast<std::int64_t>(layout::card_table_bytes);

}  // namespace

// It may use `rax` and `rcx`, and leave its result in `rax`.
Xbyak::RegExp FunctionCompiler::address(const Value& base) {
    if (row().is_atomic()) check_alignment(base);
    const std::uint32_t memory = step_->index;
    const std::uint64_t offset = step_->bits;
    const bool is_guarded = offset < layout::max_unchecked_offset;
    if (links_->module.is_plain(memory)) {
        if (base.in == In::constant && base.immediate() + offset < layout::max_unchecked_offset)
            return {base.immediate() + offset};
        if (is_guarded && base.is_register()) return base.gpr64() + offset;
    }
    out_.move(Value::of(base.type, rax), base);
    if (base.type == ValueType::i64) {
        out_.mov(rcx, layout::address_bound(offset));
        out_.cmp(rax, rcx);
        out_.jump_if(Condition::above_or_equal, out_.trap(TrapKind::out_of_bounds));
    }
    if (!is_guarded) {
        out_.mov(rcx, offset);
        out_.add(rax, rcx);
    }
    if (!is_guarded && base.type == ValueType::i32) {
        // The guard does not reach this far. The first byte past 4 GiB is in it, and faults just as well.
        out_.mov(rcx, std::uint64_t{1} << 32);
        out_.cmp(rax, rcx);
        out_.cmova(rax, rcx);
    }
    if (memory != 0) {
        out_.mov(rcx, ptr[instance + offsetof(layout::Instance, memories)]);
        out_.add(rax, ptr[rcx + memory * sizeof(layout::Memory) + offsetof(layout::Memory, distance)]);
    }
    return rax + (is_guarded ? offset : 0);
}

void FunctionCompiler::check_alignment(const Value& base) {
    const unsigned bytes = wasm::bytes_of(row().stored);
    out_.move(Value::of(base.type, rax), base);
    out_.add(eax, step_->bits % bytes);
    out_.test(al, bytes - 1);
    out_.jump_if(Condition::not_equal, out_.trap(TrapKind::unaligned_atomic));
}

void FunctionCompiler::load() {
    const ValueType type = wasm::type_of(row().result);
    const bool into_lane = row().op == Op::load_lane;
    const Value vector = into_lane ? stack_.result_from(stack_.pop()) : Value{};
    const Value base = stack_.pop();
    const Value result = into_lane ? vector : stack_.result(type);
    const Xbyak::RegExp from = address(base);
    const unsigned bits = 8 * wasm::bytes_of(row().stored);

    if (type == ValueType::v128) {
        load_vector(from, result);
    } else if (!result.is_integer()) {
        bits == 32 ? out_.movss(result.xmm(), out_.guest(from)) : out_.movsd(result.xmm(), out_.guest(from));
    } else if (bits < 32) {
        row().is_signed() ? out_.movsx(result.gpr(), out_.guest(from, bits))
                          : out_.movzx(result.gpr().cvt32(), out_.guest(from, bits));
    } else if (row().is_signed()) {
        out_.movsxd(result.gpr64(), out_.guest(from, bits));
    } else {
        out_.mov(result.gpr().changeBit(bits), out_.guest(from));
    }
    stack_.push(result);
}

void FunctionCompiler::store() {
    Value value = stack_.pop();
    const Value base = stack_.pop();
    if (value.type == ValueType::v128) {
        value = stack_.loaded(value);
    } else if (!value.is_register() && !value.is_immediate()) {
        const Value scratch = Value::of(value.type, rdx);
        out_.move(scratch, std::exchange(value, scratch));
    }
    const Xbyak::RegExp to = address(base);
    const unsigned bits = 8 * wasm::bytes_of(row().stored);

    if (value.in == In::constant)
        out_.mov(out_.guest(to, bits), bits == 64 ? value.bits : value.bits & ((std::int64_t{1} << bits) - 1));
    else if (value.in == In::gpr)
        out_.mov(out_.guest(to), value.gpr64().changeBit(bits));
    else if (row().op == Op::store_lane)
        store_lane(to, value);
    else if (bits == 128)
        out_.movups(out_.guest(to), value.xmm());
    else
        bits == 32 ? out_.movss(out_.guest(to), value.xmm()) : out_.movsd(out_.guest(to), value.xmm());
    if (traits().marks_cards) mark_card(base, to);
}

void FunctionCompiler::modify() {
    const Value operand = stack_.pop();
    const Value expected = row().op == Op::compare_exchange ? stack_.pop() : Value{};
    const Value base = stack_.pop();
    const Value result = stack_.fresh(operand.type);
    const Xbyak::RegExp place = address(base);
    const int bits = static_cast<int>(8 * wasm::bytes_of(row().stored));
    const Xbyak::Reg64 before = result.gpr64();
    bits < 32 ? out_.movzx(before.cvt32(), out_.guest(place, bits))
              : out_.mov(before.changeBit(bits), out_.guest(place));
    out_.move(Value::of(operand.type, rdx), operand);
    switch (row().op) {
    case Op::atomic_sub: out_.neg(rdx); [[fallthrough]];
    case Op::atomic_add: out_.add(rdx, before); break;
    case Op::atomic_and: out_.and_(rdx, before); break;
    case Op::atomic_or: out_.or_(rdx, before); break;
    case Op::atomic_xor: out_.xor_(rdx, before); break;
    case Op::compare_exchange:
        out_.move(Value::of(expected.type, rcx), expected);
        out_.cmp(rcx.changeBit(bits), before.changeBit(bits));
        out_.cmovne(rdx, before);
        break;
    default: break;
    }
    out_.mov(out_.guest(place), rdx.changeBit(bits));
    stack_.push(result);
}

// The store has not faulted, so its address is below 4 GiB and has a card. A mark also stands for the stores that start
// up to `card_offset_span` above it. So the next store from the same local needs none, unless a call, a join or a
// change of the local comes between.
void FunctionCompiler::mark_card(const Value& base, const Xbyak::RegExp& written) {
    if (written.getBase().isNone())
        return out_.mov(byte[instance + cards + (written.getDisp() >> MemoryView::card_shift)], 1);
    const std::size_t above = written.getDisp() % layout::card_offset_span;
    const Mark mark{base.local, static_cast<std::uint32_t>(step_->bits - above)};
    if (mark.local != Value::no_local && mark.local == mark_.local && mark.offset == mark_.offset) return;
    if (mark.local != Value::no_local) mark_ = mark;
    out_.lea(ecx, ptr[written - above]);
    out_.shr(ecx, MemoryView::card_shift);
    out_.mov(byte[instance + rcx + cards], 1);
}

Value FunctionCompiler::global() {
    const ValueType type = held_as(links_->module.globals[step_->index].type.kind());
    const Value place = Value::at(type, instance, layout::cell_offset(step_->index));
    if (step_->index >= links_->module.imported_globals) return place;
    out_.mov(rax, place.address(0));
    return Value::at(type, rax, 0);
}

void FunctionCompiler::find_table(std::uint32_t table) {
    out_.mov(rdx, ptr[instance + offsetof(layout::Instance, tables)]);
    out_.mov(rdx, ptr[rdx + table * sizeof(void*)]);
}

Value FunctionCompiler::table_element(std::uint32_t table, const Value& index, TrapKind kind) {
    find_table(table);
    out_.move(Value::of(index.type, rax), index);
    out_.cmp(rax, ptr[rdx + offsetof(layout::Table, size)]);
    out_.jump_if(Condition::above_or_equal, out_.trap(kind));
    out_.shl(rax, 3);
    out_.add(rax, ptr[rdx + offsetof(layout::Table, elements)]);
    return Value::at(ValueType::i64, rax, 0);
}

void FunctionCompiler::state() {
    const auto push_copy = [&](const Value& value) {
        const Value result = stack_.result(value.type);
        out_.move(result, value);
        stack_.push(result);
    };
    const auto element = [&] { return table_element(step_->index, stack_.pop(), TrapKind::table_out_of_bounds); };
    const auto in_memory = [&] { return links_->module.memories[step_->index].address; };
    const auto in_table = [&] { return links_->module.tables[step_->index].size.address; };
    switch (row().op) {
    case Op::global_get:
        // An action's instance does not hold constants.
        if (const wasm::Global& known = links_->module.globals[step_->index];
            links_->module.is_constant_global(step_->index) && known.type != ValueType::v128)
            return stack_.push(Value::literal(held_as(known.type.kind()), known.initial.bits[0]));
        return push_copy(global());
    case Op::global_set: return out_.move(global(), stack_.pop());
    case Op::ref_func:
        out_.mov(rax, ptr[instance + offsetof(layout::Instance, functions)]);
        out_.add(rax, step_->index * sizeof(layout::FunctionRef));
        return push_copy(Value::of(ValueType::i64, rax));
    case Op::memory_size:
        if (step_->index == 0) {
            out_.mov(rax, ptr[instance + offsetof(layout::Instance, memory)]);
        } else {
            out_.mov(rax, ptr[instance + offsetof(layout::Instance, memories)]);
            out_.mov(rax, ptr[rax + step_->index * sizeof(layout::Memory) + offsetof(layout::Memory, view)]);
        }
        out_.mov(rax, ptr[rax + offsetof(MemoryView, size)]);
        out_.shr(rax, std::countr_zero(page_size));
        return push_copy(Value::of(in_memory(), rax));
    case Op::memory_grow: return execute_in_runtime(1, in_memory());
    case Op::table_size:
        find_table(step_->index);
        return push_copy(Value::at(in_table(), rdx, offsetof(layout::Table, size)));
    case Op::table_get: return push_copy(element());
    case Op::table_set: {
        const Value reference = stack_.pop();
        return out_.move(element(), reference);
    }
    case Op::table_grow: return execute_in_runtime(2, in_table());
    case Op::table_fill: return execute_in_runtime(3);
    case Op::atomic_notify:
    case Op::atomic_wait:
        stack_.push(Value::literal(ValueType::i64, step_->bits));
        return execute_in_runtime(row().arity() + 1, ValueType::i32);
    default: return execute_in_runtime(row().arity());
    }
}

}  // namespace oribi::baseline
