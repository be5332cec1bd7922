// What baseline code does for the sake of the optimising tier: it counts its work and its branches, and hands its frame
// over at the head of a loop.

#include "compiler/baseline/function.hpp"

namespace oribi::baseline {
namespace {

/// One count subtracts at most this much, because most of a long body is skipped on any one pass.
constexpr std::uint32_t most_work_at_once = 100;
/// A loop with more operands under it is never left, since each constant among them takes code to hand over.
constexpr std::size_t most_operands_handed_over = 16;

}  // namespace

void FunctionCompiler::take_notes() {
    notes_ = nullptr;
    counted_ = 0;
    Notes notes;
    if (links_->counts_branches) {
        notes.counted = survey_.counted;
        notes.counters = std::vector<std::atomic<std::uint64_t>>(survey_.counters);
    } else if (leaves_loops()) {
        for (const Survey::Local& local : survey_.locals) notes.locals.push_back(local.index);
        notes.outer_loops = survey_.outer_loops;
    } else {
        return;
    }
    notes_ = &links_->notebook->add(function_, std::move(notes));
}

bool FunctionCompiler::leaves_loops() const noexcept {
    return links_->on_tick != nullptr && traits().tiers_by_function && !survey_.outer_loops.empty();
}

// No operand is in a register here, so the detour need save nothing.
void FunctionCompiler::count_work(const Survey::Block& block) {
    if (links_->on_tick == nullptr) return;
    Detour& detour = detours_.emplace_back();
    if (leaves_loops() && block.site != 0 && stack_.height() <= most_operands_handed_over) detour.loop = block.site;
    // The ticks of a nest fall in its inner loops, but optimised code is best entered at the outermost.
    if (detour.loop != 0 && block.is_outer_loop && block.has_inner_loop) {
        out_.cmp(dword[instance + offsetof(layout::Instance, leaving)], function_ + 1);
        out_.jump_if(Condition::equal, detour.start);
    }
    out_.sub(dword[instance + offsetof(layout::Instance, countdown)], std::min(block.steps, most_work_at_once));
    out_.jump_if(Condition::negative, detour.start);
    out_.bind(detour.back);
}

void FunctionCompiler::store_constant_operands() {
    if (!leaves_loops() || stack_.height() > most_operands_handed_over) return;
    for (std::size_t height = 0; const Value& value : stack_.top(stack_.height()))
        out_.move(stack_.cell(value.type, height++), value);
}

void FunctionCompiler::report_tick(const Detour& detour) {
    out_.mov(rdi, instance);
    out_.mov(esi, function_);
    out_.mov(edx, detour.loop);
    out_.point(rax, links_->on_tick);
    out_.call_host(rax);
    if (detour.loop == 0) return;
    out_.test(rax, rax);
    out_.jump_if(Condition::not_equal, hand_over_);
}

// The frame ends as at a tail call of the function itself, so the new one takes its place on the stack and in
// backtraces.
void FunctionCompiler::hand_over() {
    out_.bind(hand_over_);
    const bool has_vectors = links_->module.body_of(function_).has_vectors;
    const std::size_t cell_bytes = layout::frame_cell_bytes(has_vectors);
    out_.mov(rdx, rax);
    for (const Survey::Local& local : survey_.locals) {
        if (local.root) load_root(local.home, *local.root);
        out_.move(Value::at(local.home.type, rsp, locals_at_ + local.home.local * cell_bytes), local.home);
    }
    out_.mov(rax, rdx);
    out_.lea(rsi, ptr[rsp + locals_at_]);
    out_.mov(rdi, ptr[instance + offsetof(layout::Instance, handed_over)]);
    out_.add(rdi, layout::handed_over_offset(0, has_vectors));
    out_.mov(ecx, saved_at_ - locals_at_);
    out_.rep();
    out_.movsb();
    out_.mov(edi, depth_.address(0));
    out_.inc(edi);
    out_.jump(tail_exit_);
}

Xbyak::RegExp FunctionCompiler::next_counters() {
    out_.point(rdx, &notes_->counters[notes_->counted[counted_++].first]);
    return rdx;
}

void FunctionCompiler::count_entry() {
    if (links_->counts_branches) out_.inc(qword[next_counters()]);
}

Condition FunctionCompiler::counted_condition() {
    const Condition holds = condition();
    if (!links_->counts_branches) return holds;
    out_.set_if(holds, al);
    out_.movzx(eax, al);
    count_outcome();
    out_.test(eax, eax);
    return Condition::not_equal;
}

void FunctionCompiler::count_outcome() {
    if (!links_->counts_branches) return;
    const std::uint32_t outcomes = notes_->counted[counted_].outcomes;
    const Xbyak::RegExp counters = next_counters();
    if (outcomes != Notes::hashed) {
        out_.mov(ecx, outcomes - 1);
        out_.cmp(eax, ecx);
        out_.cmovb(ecx, eax);
        return out_.inc(qword[counters + rcx * 8]);
    }
    out_.lea(ecx, ptr[rax + rax]);
    out_.and_(ecx, 2 * (Notes::buckets - 1));
    out_.mov(qword[counters + rcx * 8], rax);
    out_.inc(qword[counters + rcx * 8 + 8]);
}

}  // namespace oribi::baseline
