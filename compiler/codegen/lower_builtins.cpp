// The common cases of Antelope's most frequent host calls. Whatever is unusual or fails goes to the host, except that a
// range out of bounds simply faults: that is the trap which the host would raise.
#include "compiler/codegen/lowering.hpp"

namespace oribi::codegen {
namespace {

using llvm::Value;

FunctionType signature_of(Builtin builtin) {
    using enum ValueType;
    switch (builtin) {
    case Builtin::memcpy:
    case Builtin::memmove:
    case Builtin::memset: return {{i32, i32, i32}, {i32}};
    case Builtin::eosio_assert: return {{i32, i32}, {}};
    case Builtin::eosio_assert_message: return {{i32, i32, i32}, {}};
    case Builtin::eosio_assert_code: return {{i32, i64}, {}};
    case Builtin::multi3: return {{i32, i64, i64, i64, i64}, {}};
    default: return {{i32, i64, i64, i32}, {}};
    }
}

/// The host's own function, with its result dropped.
llvm::Function* host(Emitter& out, std::uint32_t import) {
    const FunctionType type{out.unit.module.type_of(import).params, {}};
    llvm::Function* const function = out.unit.helper("host." + llvm::Twine{import}, type, [import](Emitter& body) {
        call_host(body, import, body.parameters());
        body.return_({});
    });
    function->addFnAttr(llvm::Attribute::NoInline);
    return function;
}

/// Lets the host raise the error that `condition` stands for.
void fail_if(Emitter& out, Value* condition, std::uint32_t import, Operands arguments) {
    out.leave_if(condition, [&] {
        out.call(host(out, import), arguments);
        out.trap(TrapKind::host);
    });
}

Value* wide(Emitter& out, Value* value) { return out.CreateZExt(value, out.getInt64Ty()); }

Value* overlap(Emitter& out, Operands arguments) {
    if (const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(arguments[2]);
        constant != nullptr && constant->getZExtValue() - 1 < layout::unused_top) {
        // In 32 bits this folds for two fields of one frame. If only wrapping makes it true, one is out of bounds.
        const auto reach = static_cast<std::uint32_t>(constant->getZExtValue() - 1);
        return out.CreateICmpULE(out.CreateAdd(out.CreateSub(arguments[0], arguments[1]), out.getInt32(reach)),
                                 out.getInt32(2 * reach));
    }
    Value* const distance = out.CreateSub(wide(out, arguments[0]), wide(out, arguments[1]));
    Value* const length = wide(out, arguments[2]);
    return out.CreateICmpULT(out.CreateBinaryIntrinsic(llvm::Intrinsic::abs, distance, out.getFalse()), length);
}

/// An address at or after a string's start and in the same page, where a zero is likely.
Value* likely_terminator(Emitter& out, Value* string) {
    constexpr std::uint64_t in_page = page_size - 1;
    if (const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(string)) {
        const std::uint64_t start = constant->getZExtValue();
        for (const wasm::DataSegment& segment : out.unit.module.data) {
            const std::uint64_t base = segment.offset.u32();
            if (start < base || start >= base + segment.bytes.size()) continue;
            const Bytes text = segment.bytes.subspan(start - base);
            const auto length = static_cast<std::uint64_t>(std::ranges::find(text, std::byte{}) - text.begin());
            return out.getInt32(static_cast<std::uint32_t>(std::min(start + length, start | in_page)));
        }
    }
    return out.CreateOr(string, in_page);
}

void lower_assert(Emitter& out, Builtin builtin, std::uint32_t import, Operands arguments) {
    // An assertion writes nothing, so what is known about memory survives it.
    host(out, import)->setMemoryEffects(llvm::MemoryEffects::readOnly() | llvm::MemoryEffects::inaccessibleMemOnly());
    // It is hardly ever called, so it and not each caller should save the registers.
    host(out, import)->setCallingConv(llvm::CallingConv::PreserveMost);
    // A toolchain's `check` branches around an assertion of 0. That one always fails, so nothing need follow it, and
    // LLVM then lays the whole branch aside.
    if (const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(arguments[0]);
        constant != nullptr && constant->isZero())
        return fail_if(out, out.getTrue(), import, arguments);
    // Even one that passes checks its message's pointer.
    Value* unusual = out.CreateNot(out.is_true(arguments[0]));
    if (builtin == Builtin::eosio_assert) {
        Value* const byte = out.load(out.getInt8Ty(), likely_terminator(out, arguments[1]), 0);
        unusual = out.CreateOr(unusual, out.CreateIsNotNull(byte));
    } else if (builtin == Builtin::eosio_assert_message) {
        Value* const start = wide(out, arguments[1]);
        Value* const end = out.CreateAdd(start, wide(out, arguments[2]));
        unusual = out.CreateOr(unusual, out.CreateICmpUGT(end, out.memory_bytes()));
    }
    out.rarely(unusual, [&] { out.call(host(out, import), arguments); });
}

void lower_int128(Emitter& out, Builtin builtin, Operands arguments) {
    out.trap_if(out.CreateIsNull(arguments[0]), TrapKind::out_of_bounds);
    llvm::Type* const type = out.getInt128Ty();
    const auto operand = [&](std::size_t low) {
        Value* const high = out.CreateShl(out.CreateZExt(arguments[low + 1], type), 64);
        return out.CreateOr(high, out.CreateZExt(arguments[low], type));
    };
    Value* result = operand(1);
    if (builtin == Builtin::multi3) {
        result = out.CreateMul(result, operand(3));
    } else {
        Value* const count = out.CreateZExt(out.CreateAnd(arguments[3], 127), type);
        if (builtin == Builtin::ashrti3) {
            result = out.CreateAShr(result, count);
        } else {
            result = builtin == Builtin::ashlti3 ? out.CreateShl(result, count) : out.CreateLShr(result, count);
            Value* const in_range = out.CreateICmpULT(arguments[3], out.getInt32(128));
            result = out.CreateSelect(in_range, result, llvm::Constant::getNullValue(type));
        }
    }
    out.store(out.CreateTrunc(result, out.getInt64Ty()), arguments[0], 0);
    out.store(out.CreateTrunc(out.CreateLShr(result, 64), out.getInt64Ty()), arguments[0], 8);
}

}  // namespace

Builtin builtin_of(const Unit& unit, std::uint32_t import) {
    if (import >= unit.options.builtins.size() || !unit.traits().inlines_builtins || !unit.options.optimise ||
        unit.module.memories.empty())
        return Builtin::none;
    const Builtin builtin = unit.options.builtins[import];
    return builtin != Builtin::none && unit.module.type_of(import) == signature_of(builtin) ? builtin : Builtin::none;
}

Values lower_builtin(Emitter& out, std::uint32_t import, Operands arguments) {
    switch (const Builtin builtin = builtin_of(out.unit, import)) {
    case Builtin::memcpy: fail_if(out, overlap(out, arguments), import, arguments); [[fallthrough]];
    case Builtin::memmove:
    case Builtin::memset:
        lower_bulk(out, builtin == Builtin::memset ? Bulk::fill : Bulk::copy, arguments, host(out, import));
        return {arguments[0]};
    case Builtin::eosio_assert:
    case Builtin::eosio_assert_message:
    case Builtin::eosio_assert_code: lower_assert(out, builtin, import, arguments); return {};
    default: lower_int128(out, builtin, arguments); return {};
    }
}

}  // namespace oribi::codegen
