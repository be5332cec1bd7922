#include "compiler/codegen/passes/counted_loop.hpp"

#include "compiler/codegen/passes/passes.hpp"

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Module.h>

namespace oribi::codegen {
namespace {

using llvm::SCEV;
using llvm::Value;

constexpr std::size_t most_clusters = 16;
constexpr std::int64_t widest_gap_in_cluster = 64;
/// With this, no address of any round overflows 64 bits.
constexpr std::uint64_t longest_step = 1 << 24;

std::optional<std::int64_t> constant_of(const SCEV* value) {
    const auto* const constant = llvm::dyn_cast<llvm::SCEVConstant>(value);
    return constant != nullptr ? std::optional{constant->getAPInt().getSExtValue()} : std::nullopt;
}

}  // namespace

CountedLoop::CountedLoop(llvm::Loop& loop, llvm::ScalarEvolution& evolution, llvm::StoreInst* fuel_note)
    : loop{loop},
      body{*loop.getHeader()},
      evolution{evolution},
#if LLVM_VERSION_MAJOR >= 22
      expander_{evolution, "", false},
#else
      expander_{evolution, body.getDataLayout(), "", false},
#endif
      fuel_note_{fuel_note} {
}

bool CountedLoop::analyse() {
    if (!count() || repeats_->getType()->getIntegerBitWidth() > 32 || !can_expand(repeats_)) return false;
    for (llvm::Instruction& instruction : body) {
        // A loop that has vectors of its own has been through a vectoriser.
        const auto is_vector = [](const Value* value) { return value->getType()->isVectorTy(); };
        if (is_vector(&instruction) || llvm::any_of(instruction.operands(), is_vector)) return false;
        if (Value* const pointer = linear_pointer(instruction)) {
            if (!place(instruction, pointer)) return false;
        } else if (&instruction == fuel_note_ ? !follow_fuel() : instruction.mayReadOrWriteMemory()) {
            return false;
        }
    }
    return !streams.empty() && llvm::all_of(streams, [&](const Stream& stream) { return can_expand(stream.start); });
}

bool CountedLoop::follow_fuel() {
    fuel_ = llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(fuel_note_->getValueOperand()));
    if (fuel_ == nullptr || fuel_->getLoop() != &loop || !can_expand(fuel_->getStart())) return false;
    const std::optional<std::int64_t> step = constant_of(fuel_->getStepRecurrence(evolution));
    return step && *step < 0 && std::cmp_less_equal(-*step, longest_step);
}

bool CountedLoop::count() {
    repeats_ = evolution.getBackedgeTakenCount(&loop);
    if (!llvm::isa<llvm::SCEVCouldNotCompute>(repeats_)) return true;

    // A loop that runs until two values are equal may step over that point, so LLVM has no count for it. If the step
    // divides the distance, the values meet before their difference can wrap.
    const auto* const branch = llvm::cast<llvm::BranchInst>(body.getTerminator());
    const auto* const test = llvm::dyn_cast<llvm::ICmpInst>(branch->getCondition());
    const auto goes_on = branch->getSuccessor(0) == &body ? llvm::CmpInst::ICMP_NE : llvm::CmpInst::ICMP_EQ;
    if (test == nullptr || test->getPredicate() != goes_on || !test->getOperand(0)->getType()->isIntegerTy(32))
        return false;
    const auto* const gap = llvm::dyn_cast<llvm::SCEVAddRecExpr>(
        evolution.getMinusSCEV(evolution.getSCEV(test->getOperand(0)), evolution.getSCEV(test->getOperand(1))));
    const auto step =
        gap != nullptr && gap->getLoop() == &loop ? constant_of(gap->getStepRecurrence(evolution)) : std::nullopt;
    if (!step) return false;
    const SCEV* const distance = *step > 0 ? evolution.getNegativeSCEV(gap->getStart()) : gap->getStart();
    const SCEV* const stride = evolution.getConstant(gap->getType(), std::abs(*step));
    repeats_ = evolution.getUDivExpr(distance, stride);
    remainder_ = evolution.getURemExpr(distance, stride);
    return true;
}

bool CountedLoop::place(llvm::Instruction& access, Value* pointer) {
    const auto [base, offset] = split_address(pointer, access.getDataLayout());
    const auto* const wide = llvm::dyn_cast_or_null<llvm::ZExtInst>(base);
    if ((base != nullptr && (wide == nullptr || !wide->getSrcTy()->isIntegerTy(32))) || !llvm::isUInt<32>(offset))
        return false;
    const SCEV* start = base != nullptr ? evolution.getSCEV(wide->getOperand(0))
                                        : evolution.getZero(llvm::Type::getInt32Ty(body.getContext()));
    std::optional<std::int64_t> step = 0;
    if (!evolution.isLoopInvariant(start, &loop)) {
        const auto* const moving = llvm::dyn_cast<llvm::SCEVAddRecExpr>(start);
        if (moving == nullptr || moving->getLoop() != &loop) return false;
        start = moving->getStart();
        step = constant_of(moving->getStepRecurrence(evolution));
    }
    if (!step || std::cmp_greater(std::abs(*step), longest_step)) return false;

    const auto distance_from = [&](const Stream& stream) {
        return stream.step == step ? constant_of(evolution.getMinusSCEV(start, stream.start)) : std::nullopt;
    };
    Stream* stream = llvm::find_if(streams, distance_from);
    if (stream == streams.end()) stream = &streams.emplace_back(Stream{start, *step});
    const std::int64_t addend = distance_from(*stream).value_or(0);
    const bool stores = llvm::isa<llvm::StoreInst>(access);
    stream->least_addend = std::min(stream->least_addend, addend);
    stream->stores += stores ? 1 : 0;
    const auto size = access.getDataLayout().getTypeStoreSize(llvm::getLoadStoreType(&access));
    const Place found = places[&access] = {static_cast<std::size_t>(stream - streams.begin()), addend + offset,
                                           static_cast<std::int64_t>(size)};

    const Cluster own{found.stream, found.offset, found.offset + found.size, stores};
    const std::int64_t gap = *step == 0 ? 0 : widest_gap_in_cluster;
    Cluster* const near = llvm::find_if(clusters_, [&](const Cluster& other) {
        return other.stream == own.stream && other.low <= own.high + gap && own.low <= other.high + gap;
    });
    if (near == clusters_.end())
        clusters_.push_back(own);
    else
        *near = {own.stream, std::min(near->low, own.low), std::max(near->high, own.high), near->is_written || stores};
    return clusters_.size() <= most_clusters;
}

Value* CountedLoop::expand(const SCEV* value) {
    return expander_.expandCodeFor(value, value->getType(), loop.getLoopPreheader()->getTerminator());
}

Value* CountedLoop::expand_wide(const SCEV* value) {
    // Each value has one extension, so that LLVM sees which accesses of the copy share a start.
    Value*& wide = widened_[value];
    llvm::IRBuilder<> out{loop.getLoopPreheader()->getTerminator()};
    if (wide == nullptr) wide = out.CreateZExt(expand(value), out.getInt64Ty());
    return wide;
}

CountedLoop::Test CountedLoop::test(llvm::IRBuilder<>& out, Value* size, std::uint64_t fewest_rounds) {
    Value* const last = last_round();
    Test test{out.CreateICmpUGE(last, out.getInt64(fewest_rounds - 1))};
    const auto require = [&](Value* condition) { test.holds = out.CreateAnd(condition, test.holds); };
    if (remainder_ != nullptr) require(out.CreateIsNull(expand(remainder_)));
    if (fuel_ != nullptr) {
        test.fuel_at_end = out.CreateAdd(expand(fuel_->getStart()), out.CreateMul(last, expand(fuel_->getOperand(1))));
        require(out.CreateIsNotNeg(test.fuel_at_end));
    }

    // The lowest and the highest place that the start of each stream comes to.
    llvm::SmallVector<Extent> sweeps;
    for (const Stream& stream : streams) {
        Value* const first = start_of(stream);
        Value* const final =
            stream.step == 0 ? first : out.CreateAdd(first, out.CreateMul(last, out.getInt64(stream.step)));
        const Extent& sweep = sweeps.emplace_back(stream.step < 0 ? Extent{final, first} : Extent{first, final});
        std::int64_t high = 0;
        for (const Cluster& cluster : clusters_)
            if (&streams[cluster.stream] == &stream) high = std::max(high, cluster.high);
        if (stream.step < 0 || stream.least_addend < 0)
            require(out.CreateICmpSGE(sweep.begin, out.getInt64(-stream.least_addend)));
        require(out.CreateICmpSLE(out.CreateAdd(sweep.end, out.getInt64(high)), size));
    }

    llvm::SmallVector<Extent> extents;
    for (const Cluster& cluster : clusters_) {
        const Extent own{out.CreateAdd(sweeps[cluster.stream].begin, out.getInt64(cluster.low)),
                         out.CreateAdd(sweeps[cluster.stream].end, out.getInt64(cluster.high))};
        for (const auto& [earlier, extent] : llvm::zip(clusters_, extents))
            if (earlier.stream != cluster.stream && (earlier.is_written || cluster.is_written))
                require(
                    out.CreateOr(out.CreateICmpSLE(own.end, extent.begin), out.CreateICmpSLE(extent.end, own.begin)));
        extents.push_back(own);
        if (cluster.is_written) test.written.push_back(own);
    }
    return test;
}

}  // namespace oribi::codegen
