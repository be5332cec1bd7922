#include "compiler/codegen/lowering.hpp"

#include <cmath>

namespace oribi::codegen {
namespace {

using llvm::Value;
using wasm::Op;
using wasm::Shape;
namespace Intrinsic = llvm::Intrinsic;

class NumericLowering {
public:
    NumericLowering(Emitter& out, const wasm::OpInfo& row, Operands operands)
        : out_{out},
          row_{row},
          a_{operands[0]},
          b_{operands.size() > 1 ? operands[1] : nullptr},
          c_{operands.size() > 2 ? operands[2] : nullptr},
          type_{a_->getType()},
          result_{out.unit.type(row.result)},
          signed_{row.is_signed()} {}

    Value* lower() { return wasm::is_float(row_.params[0]) ? on_floats() : on_integers(); }

private:
    Value* number(std::int64_t value) const { return llvm::ConstantInt::getSigned(type_, value); }

    Value* compare(llvm::CmpInst::Predicate predicate) {
        Value* const holds = out_.CreateCmp(predicate, a_, b_);
        return wasm::is_vector(row_.result) ? out_.CreateSExt(holds, result_) : holds;
    }

    Value* compare(llvm::CmpInst::Predicate if_signed, llvm::CmpInst::Predicate if_unsigned) {
        return compare(signed_ ? if_signed : if_unsigned);
    }

    Value* shift_count() {
        const unsigned bits = type_->getScalarSizeInBits();
        Value* const count = out_.CreateZExtOrTrunc(out_.CreateAnd(b_, bits - 1), type_->getScalarType());
        return type_->isVectorTy() ? out_.CreateVectorSplat(wasm::lanes_of(row_.result), count) : count;
    }

    Value* divide() {
        out_.trap_if(out_.CreateIsNull(b_), TrapKind::division_by_zero);
        if (!signed_) return row_.op == Op::div ? out_.CreateUDiv(a_, b_) : out_.CreateURem(a_, b_);
        Value* const by_minus_one = out_.CreateICmpEQ(b_, number(-1));
        if (row_.op == Op::rem) return out_.CreateSRem(a_, out_.CreateSelect(by_minus_one, number(1), b_));
        Value* const smallest = out_.getInt(llvm::APInt::getSignedMinValue(type_->getIntegerBitWidth()));
        out_.trap_if(by_minus_one == out_.getFalse() ? by_minus_one
                                                     : out_.CreateAnd(by_minus_one, out_.CreateICmpEQ(a_, smallest)),
                     TrapKind::division_overflow);
        return out_.CreateSDiv(a_, b_);
    }

    Value* to_float() {
        Value* const source = row_.result == Shape::f64x2 ? out_.CreateShuffleVector(a_, {0, 1}) : a_;
        return signed_ ? out_.CreateSIToFP(source, result_) : out_.CreateUIToFP(source, result_);
    }

    Value* on_integers() {
        using P = llvm::CmpInst;
        switch (row_.op) {
        case Op::eqz: return type_->isIntegerTy(32) ? out_.CreateNot(out_.is_true(a_)) : out_.CreateIsNull(a_);
        case Op::eq: return compare(P::ICMP_EQ);
        case Op::ne: return compare(P::ICMP_NE);
        case Op::lt: return compare(P::ICMP_SLT, P::ICMP_ULT);
        case Op::gt: return compare(P::ICMP_SGT, P::ICMP_UGT);
        case Op::le: return compare(P::ICMP_SLE, P::ICMP_ULE);
        case Op::ge: return compare(P::ICMP_SGE, P::ICMP_UGE);
        case Op::clz: return out_.CreateBinaryIntrinsic(Intrinsic::ctlz, a_, out_.getFalse());
        case Op::ctz: return out_.CreateBinaryIntrinsic(Intrinsic::cttz, a_, out_.getFalse());
        case Op::popcnt: return out_.CreateUnaryIntrinsic(Intrinsic::ctpop, a_);
        case Op::abs: return out_.CreateBinaryIntrinsic(Intrinsic::abs, a_, out_.getFalse());
        case Op::neg: return out_.CreateNeg(a_);
        case Op::add: return out_.CreateAdd(a_, b_);
        case Op::sub: return out_.CreateSub(a_, b_);
        case Op::mul: return out_.CreateMul(a_, b_);
        case Op::div:
        case Op::rem: return divide();
        case Op::and_: return out_.CreateAnd(a_, b_);
        case Op::or_: return out_.CreateOr(a_, b_);
        case Op::xor_: return out_.CreateXor(a_, b_);
        case Op::shl: return out_.CreateShl(a_, shift_count());
        case Op::shr: return signed_ ? out_.CreateAShr(a_, shift_count()) : out_.CreateLShr(a_, shift_count());
        case Op::rotl: return out_.CreateIntrinsic(Intrinsic::fshl, {type_}, {a_, a_, b_});
        case Op::rotr: return out_.CreateIntrinsic(Intrinsic::fshr, {type_}, {a_, a_, b_});
        case Op::min: return out_.CreateBinaryIntrinsic(signed_ ? Intrinsic::smin : Intrinsic::umin, a_, b_);
        case Op::max: return out_.CreateBinaryIntrinsic(signed_ ? Intrinsic::smax : Intrinsic::umax, a_, b_);
        case Op::wrap:
        case Op::extend: return out_.CreateIntCast(a_, result_, signed_);
        case Op::extend_low_bits: return out_.CreateSExt(out_.CreateTrunc(a_, out_.unit.type(row_.stored)), result_);
        case Op::to_float: return to_float();
        case Op::reinterpret: return out_.CreateBitCast(a_, result_);
        default: throw std::logic_error{"no lowering for " + std::string{row_.name}};
        }
    }

    Value* machine(const std::string& mnemonic, Operands operands, std::string_view immediate = "") {
        return out_.unit.floats.instruction(out_, mnemonic, result_, operands, immediate);
    }

    Value* lanewise(llvm::StringRef stem, Operands operands) { return out_.unit.floats.lanewise(out_, stem, operands); }

    Value* arithmetic(llvm::StringRef stem) { return lanewise(stem, {a_, b_}); }

    /// Choices between floats are made on their bits, where LLVM cannot take them for an operation of its own.
    Value* bits(Value* value) {
        return out_.CreateBitCast(value, type_->getWithNewType(out_.getIntNTy(type_->getScalarSizeInBits())));
    }

    Value* is_nan(Value* value) { return out_.CreateFCmpUNO(value, value); }

    Value* round(int mode) {
        constexpr int quietly = 8;
        Value* const rounded =
            machine("round" + FloatAssembly::suffix(result_), {a_}, "$$" + std::to_string(mode | quietly) + ", ");
        if (!out_.unit.traits().keeps_signalling_nans) return rounded;
        return out_.CreateSelect(is_nan(a_), bits(a_), bits(rounded));  // A signalling NaN stays as it is.
    }

    Value* min_or_max() {
        const bool min = row_.op == Op::min;
        Value *const a = bits(a_), *const b = bits(b_);
        Value* const unequal = out_.CreateSelect(min ? out_.CreateFCmpOLT(a_, b_) : out_.CreateFCmpOGT(a_, b_), a, b);
        // Equal operands differ at most in the sign of zero.
        Value* const equal = min ? out_.CreateOr(a, b) : out_.CreateAnd(a, b);
        Value* const ordered = out_.CreateSelect(out_.CreateFCmpOEQ(a_, b_), equal, unequal);
        Value* const nan =
            out_.unit.traits().keeps_signalling_nans ? out_.CreateSelect(is_nan(a_), a, b) : bits(arithmetic("add"));
        return out_.CreateSelect(out_.CreateFCmpUNO(a_, b_), nan, ordered);
    }

    Value* to_int() {
        const int magnitude = static_cast<int>(result_->getIntegerBitWidth()) - (signed_ ? 1 : 0);
        const double limit = std::ldexp(1.0, magnitude);
        const auto real = [&](double value) { return llvm::ConstantFP::get(type_, value); };
        // Only an f64 can lie between -2^31 - 1 and -2^31, and Antelope traps there although the result would fit.
        const bool fraction_below = row_.params[0] == Shape::f64 && row_.result == Shape::i32 &&
                                    !out_.unit.traits().checks_bound_before_truncating;
        Value* const low = signed_ && !fraction_below ? out_.CreateFCmpULT(a_, real(-limit))
                                                      : out_.CreateFCmpULE(a_, real(signed_ ? -limit - 1 : -1));
        out_.trap_if(out_.CreateOr(low, out_.CreateFCmpUGE(a_, real(limit))), TrapKind::invalid_conversion);
        return signed_ ? out_.CreateFPToSI(a_, result_) : out_.CreateFPToUI(a_, result_);
    }

    Value* to_int_saturating() {
        llvm::Type* const integers = type_->getWithNewType(result_->getScalarType());
        Value* const value =
            out_.CreateIntrinsic(signed_ ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat, {integers, type_}, {a_});
        if (row_.params[0] != Shape::f64x2) return value;
        return out_.CreateShuffleVector(value, llvm::Constant::getNullValue(integers), {0, 1, 2, 3});
    }

    Value* on_floats() {
        using P = llvm::CmpInst;
        switch (row_.op) {
        case Op::eq: return compare(P::FCMP_OEQ);
        case Op::ne: return compare(P::FCMP_UNE);
        case Op::lt: return compare(P::FCMP_OLT);
        case Op::gt: return compare(P::FCMP_OGT);
        case Op::le: return compare(P::FCMP_OLE);
        case Op::ge: return compare(P::FCMP_OGE);
        case Op::abs: return out_.CreateUnaryIntrinsic(Intrinsic::fabs, a_);
        case Op::neg: return out_.CreateFNeg(a_);
        case Op::copysign: return out_.CreateBinaryIntrinsic(Intrinsic::copysign, a_, b_);
        case Op::nearest: return round(0);
        case Op::floor: return round(1);
        case Op::ceil: return round(2);
        case Op::trunc: return round(3);
        case Op::sqrt: return lanewise("sqrt", {a_});
        case Op::add: return arithmetic("add");
        case Op::sub: return arithmetic("sub");
        case Op::mul: return arithmetic("mul");
        case Op::div: return arithmetic("div");
        case Op::nmadd: a_ = out_.CreateFNeg(a_); [[fallthrough]];
        case Op::madd: return lanewise("add", {arithmetic("mul"), c_});
        case Op::min:
        case Op::max: return min_or_max();
        case Op::pmin: return lanewise("min", {b_, a_});
        case Op::pmax: return lanewise("max", {b_, a_});
        case Op::demote:
        case Op::promote:
            return machine("cvt" + FloatAssembly::suffix(type_) + '2' + FloatAssembly::suffix(result_), {a_});
        case Op::to_int: return to_int();
        case Op::to_int_sat: return to_int_saturating();
        case Op::reinterpret: return out_.CreateBitCast(a_, result_);
        default: throw std::logic_error{"no lowering for " + std::string{row_.name}};
        }
    }

    Emitter& out_;
    const wasm::OpInfo& row_;
    Value* a_;
    Value* b_;
    Value* c_;
    llvm::Type* type_;
    llvm::Type* result_;
    bool signed_;
};

}  // namespace

Value* lower_numeric(Emitter& out, const wasm::OpInfo& row, Operands operands) {
    return NumericLowering{out, row, operands}.lower();
}

}  // namespace oribi::codegen
