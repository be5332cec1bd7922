#include "compiler/codegen/lowering.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>

namespace oribi::codegen {

llvm::Value* lower_vector(Emitter& out, const wasm::Instruction& instruction, Operands operands) {
    using llvm::Value;
    using wasm::Op;
    namespace Intrinsic = llvm::Intrinsic;

    const wasm::OpInfo& row = *instruction.info;
    Value *const a = operands[0], *const b = operands.size() > 1 ? operands[1] : nullptr;
    llvm::Type* const result = out.unit.type(row.result);
    const unsigned lanes = wasm::lanes_of(row.result);

    const auto by_sign = [&](Intrinsic::ID if_signed, Intrinsic::ID if_unsigned) {
        return out.CreateIntrinsic(row.is_signed() ? if_signed : if_unsigned, {result}, {a, b});
    };
    const auto x86 = [&](Intrinsic::ID id, Value* left, Value* right) {
        return out.CreateIntrinsic(result, id, {left, right});
    };
    const auto widened = [&](Value* value, llvm::ArrayRef<int> mask) {
        return out.CreateIntCast(out.CreateShuffleVector(value, mask), result, row.is_signed());
    };
    const auto half = [&](Value* value) {
        return widened(value, llvm::createSequentialMask(row.takes_high_half() ? lanes : 0, lanes, 0));
    };
    const auto mask_of = [&](Value* conditions) {
        return out.CreateBitCast(conditions, out.getIntNTy(wasm::lanes_of(row.params[0])));
    };

    switch (row.op) {
    case Op::shuffle: {
        const auto indexes = std::bit_cast<std::array<std::uint8_t, 16>>(instruction.bits);
        return out.CreateShuffleVector(a, b, llvm::SmallVector<int, 16>{indexes.begin(), indexes.end()});
    }
    case Op::swizzle:
        // An index of 16 or more gets its top bit set, which `pshufb` turns into zero.
        return x86(Intrinsic::x86_ssse3_pshuf_b_128, a,
                   out.CreateBinaryIntrinsic(Intrinsic::uadd_sat, b, llvm::ConstantInt::get(result, 0x70)));
    case Op::splat: return out.CreateVectorSplat(lanes, a);
    case Op::extract_lane: {
        Value* const lane = out.CreateExtractElement(a, instruction.lane);
        return row.is_signed() ? out.CreateSExt(lane, result) : lane;
    }
    case Op::replace_lane: return out.CreateInsertElement(a, b, instruction.lane);
    case Op::not_: return out.CreateNot(a);
    case Op::andnot: return out.CreateAnd(a, out.CreateNot(b));
    case Op::bitselect:
        return out.CreateOr(out.CreateAnd(a, operands[2]), out.CreateAnd(b, out.CreateNot(operands[2])));
    case Op::any_true: return out.CreateIsNotNull(mask_of(out.CreateIsNotNull(a)));
    case Op::all_true: return out.CreateIsNull(mask_of(out.CreateIsNull(a)));
    case Op::bitmask: return mask_of(out.CreateIsNeg(a));
    case Op::add_sat: return by_sign(Intrinsic::sadd_sat, Intrinsic::uadd_sat);
    case Op::sub_sat: return by_sign(Intrinsic::ssub_sat, Intrinsic::usub_sat);
    case Op::avgr: return x86(lanes == 16 ? Intrinsic::x86_sse2_pavg_b : Intrinsic::x86_sse2_pavg_w, a, b);
    case Op::q15mulr_sat: {
        // `pmulhrsw` wraps the one product that overflows, and no other product has that result.
        Value* const product = x86(Intrinsic::x86_ssse3_pmul_hr_sw_128, a, b);
        Value* const wrapped = out.CreateICmpEQ(product, llvm::ConstantInt::get(result, 0x8000));
        return out.CreateXor(product, out.CreateSExt(wrapped, result));
    }
    case Op::narrow:
        if (lanes == 16)
            return x86(row.is_signed() ? Intrinsic::x86_sse2_packsswb_128 : Intrinsic::x86_sse2_packuswb_128, a, b);
        return x86(row.is_signed() ? Intrinsic::x86_sse2_packssdw_128 : Intrinsic::x86_sse41_packusdw, a, b);
    case Op::widen: return half(a);
    case Op::extmul: {
        Value* const left = half(a);
        return out.CreateMul(left, half(b));
    }
    case Op::extadd_pairwise: {
        Value* const even = widened(a, llvm::createStrideMask(0, 2, lanes));
        return out.CreateAdd(even, widened(a, llvm::createStrideMask(1, 2, lanes)));
    }
    case Op::dot: return x86(Intrinsic::x86_sse2_pmadd_wd, a, b);
    case Op::dot_sat:
    case Op::dot_add: {
        // `pmaddubsw` would take one operand as unsigned. So the even and the odd bytes are multiplied apart.
        llvm::Type* const words = out.unit.type(wasm::Shape::i16x8);
        const auto products = [&](unsigned first) {
            const auto mask = llvm::createStrideMask(first, 2, 8);
            Value* const left = out.CreateSExt(out.CreateShuffleVector(a, mask), words);
            return out.CreateMul(left, out.CreateSExt(out.CreateShuffleVector(b, mask), words));
        };
        Value* const even = products(0);
        Value* const pairs = out.CreateBinaryIntrinsic(Intrinsic::sadd_sat, even, products(1));
        if (row.op == Op::dot_sat) return pairs;
        return out.CreateAdd(x86(Intrinsic::x86_sse2_pmadd_wd, pairs, llvm::ConstantInt::get(words, 1)), operands[2]);
    }
    default: return nullptr;
    }
}

}  // namespace oribi::codegen
