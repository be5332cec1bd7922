#include "compiler/codegen/lowering.hpp"

namespace oribi::codegen {
namespace {

using llvm::Value;
using wasm::Op;

/// Hands an instruction to the runtime.
Value* execute(Emitter& out, Op op, std::uint32_t index, std::uint32_t second, Operands operands) {
    Value* const cells = out.to_cells(operands, 1);
    out.execute(op, index, second, cells);
    out.check_stop();
    if (op != Op::memory_grow && op != Op::table_grow) return nullptr;
    return out.read(operands.back()->getType(), cells);
}

void bulk(Emitter& out, const wasm::OpInfo& row, Operands operands) {
    using enum ValueType;
    llvm::Function* const general = out.unit.helper(row.name, {{i32, i32, i32}, {}}, [op = row.op](Emitter& body) {
        execute(body, op, 0, 0, body.parameters());
        body.return_({});
    });
    general->addFnAttr(llvm::Attribute::NoInline);
    lower_bulk(out, row.op == Op::memory_copy ? Bulk::copy : Bulk::fill, operands, general);
}

Value* global_address(Emitter& out, std::uint32_t index) {
    const std::uint64_t offset = layout::cell_offset(index);
    return index < out.unit.module.imported_globals ? out.pointer_at(out.instance(), offset)
                                                    : out.at(out.instance(), offset);
}

Value* global_value(Emitter& out, std::uint32_t index) {
    const wasm::Global& global = out.unit.module.globals[index];
    if (out.unit.module.is_constant_global(index)) return out.constant(global.type.kind(), global.initial.bits);
    return out.read(out.unit.type(global.type.kind()), global_address(out, index), Region::global);
}

Value* table_record(Emitter& out, std::uint32_t table) {
    return out.pointer_at(out.pointer_at(out.instance(), offsetof(layout::Instance, tables)), table * sizeof(void*));
}

Value* table_size(Emitter& out, Value* record) {
    return out.read(out.getInt64Ty(), out.at(record, offsetof(layout::Table, size)));
}

void check_alignment(Emitter& out, const wasm::Instruction& instruction, Value* address) {
    const unsigned bytes = wasm::bytes_of(instruction.info->stored);
    Value* const sum = out.CreateAdd(address, llvm::ConstantInt::get(address->getType(), instruction.offset % bytes));
    out.trap_if(out.CreateIsNotNull(out.CreateAnd(sum, bytes - 1)), TrapKind::unaligned_atomic);
}

/// What an instruction stores in place of the value that it has loaded.
Value* modified(Emitter& out, Op op, Value* before, Operands operands) {
    Value* const operand = out.CreateTrunc(operands[1], before->getType());
    switch (op) {
    case Op::atomic_add: return out.CreateAdd(before, operand);
    case Op::atomic_sub: return out.CreateSub(before, operand);
    case Op::atomic_and: return out.CreateAnd(before, operand);
    case Op::atomic_or: return out.CreateOr(before, operand);
    case Op::atomic_xor: return out.CreateXor(before, operand);
    case Op::exchange: return operand;
    default:
        return out.CreateSelect(out.CreateICmpEQ(before, operand), out.CreateTrunc(operands[2], before->getType()),
                                before);
    }
}

Value* wait_or_notify(Emitter& out, const wasm::Instruction& instruction, Operands operands) {
    Values all{operands};
    all.push_back(out.getInt64(instruction.offset));
    Value* const cells = out.to_cells(all, 1);
    out.execute(instruction.info->op, instruction.index, wasm::bytes_of(instruction.info->stored), cells);
    out.check_stop();
    return out.read(out.getInt32Ty(), cells);
}

}  // namespace

Value* function_reference(Emitter& out, std::uint32_t function) {
    Value* const functions =
        out.read_constant(out.getPtrTy(), out.at(out.instance(), offsetof(layout::Instance, functions)));
    return out.CreatePtrToInt(out.at(functions, function * sizeof(layout::FunctionRef)), out.getInt64Ty());
}

Value* table_element(Emitter& out, std::uint32_t table, Value* index, TrapKind kind) {
    Value* const record = table_record(out, table);
    index = out.CreateZExt(index, out.getInt64Ty());
    out.trap_if(out.CreateICmpUGE(index, table_size(out, record)), kind);
    Value* const elements = out.pointer_at(record, offsetof(layout::Table, elements));
    return out.CreateGEP(out.getInt64Ty(), elements, index);
}

Value* lower_access(Emitter& out, const wasm::Instruction& instruction, Operands operands) {
    const wasm::OpInfo& row = *instruction.info;
    llvm::Type* const stored = out.unit.type(row.stored);
    const auto vector = [&] { return out.CreateBitCast(operands[1], out.unit.type(row.indexed())); };
    if (row.is_atomic()) check_alignment(out, instruction, operands[0]);
    if (row.result == wasm::Shape::none) {
        out.store(row.op == Op::store ? out.CreateTrunc(operands[1], stored)
                                      : out.CreateExtractElement(vector(), instruction.lane),
                  operands[0], instruction.offset, instruction.index);
        return nullptr;
    }

    llvm::Type* const result = out.unit.type(row.result);
    Value* value = out.load(stored, operands[0], instruction.offset, instruction.index);
    if (wasm::is_modification(row.op))
        out.store(modified(out, row.op, value, operands), operands[0], instruction.offset, instruction.index);
    switch (row.op) {
    case Op::load_splat: value = out.CreateVectorSplat(wasm::lanes_of(row.result), value); break;
    case Op::load_lane: value = out.CreateInsertElement(vector(), value, instruction.lane); break;
    case Op::load_zero: value = out.CreateZExt(value, out.getInt128Ty()); break;
    case Op::load_extend:
        value = out.CreateBitCast(value, result->getWithNewBitWidth(result->getScalarSizeInBits() / 2));
        [[fallthrough]];
    default: value = out.CreateIntCast(value, result, row.is_signed());
    }
    return out.CreateBitCast(value, out.unit.type(wasm::type_of(row.result)));
}

Value* lower_state(Emitter& out, const wasm::Instruction& instruction, Operands operands) {
    const wasm::Module& module = out.unit.module;
    const std::uint32_t index = instruction.index;
    const auto element = [&] { return table_element(out, index, operands[0], TrapKind::table_out_of_bounds); };
    switch (const Op op = instruction.info->op) {
    case Op::global_get: return global_value(out, index);
    case Op::global_set: out.write(operands[0], global_address(out, index), Region::global); return nullptr;
    case Op::memory_size:
        return out.CreateTrunc(out.CreateLShr(out.memory_bytes(index), std::countr_zero(page_size)),
                               out.unit.type(module.memories[index].address));
    case Op::memory_copy:
    case Op::memory_fill:
        if (!module.is_plain(index) || (op == Op::memory_copy && instruction.second != 0))
            return execute(out, op, index, instruction.second, operands);
        bulk(out, *instruction.info, operands);
        return nullptr;
    case Op::memory_grow: return execute(out, op, index, 0, operands);
    case Op::ref_func: return function_reference(out, index);
    case Op::atomic_notify:
    case Op::atomic_wait: return wait_or_notify(out, instruction, operands);
    case Op::table_size:
        return out.CreateTrunc(table_size(out, table_record(out, index)),
                               out.unit.type(module.tables[index].size.address));
    case Op::table_get: return out.read(out.getInt64Ty(), element(), Region::global);
    case Op::table_set: out.write(operands[1], element(), Region::global); return nullptr;
    default: return execute(out, op, index, instruction.second, operands);
    }
}

}  // namespace oribi::codegen
