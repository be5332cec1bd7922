#include "compiler/baseline/function.hpp"

#include "compiler/baseline/convention.hpp"

#include <algorithm>

namespace oribi::baseline {
namespace {

using wasm::Op;

/// With fewer uses, saving and restoring a register costs as much as it gains.
constexpr std::uint64_t least_weight_for_register = 4;

/// A function that is shorter than this, calls nothing and is in no table counts as part of its callers, into which
/// LLVM inlines it.
constexpr std::size_t least_steps_to_count = 24;

/// The instructions or detours between two chances to give up: about a millisecond at worst.
constexpr std::ptrdiff_t most_at_once = 4096;

/// Gives the most used integer locals a register for the whole function, and returns how many.
std::size_t assign_registers(std::span<Survey::Local> locals) {
    std::size_t count = 0;
    for (const Xbyak::Reg64& reg : preserved_registers) {
        const auto claim = [](const Survey::Local& local) {
            return local.home.is_integer() && !local.home.is_register() && !local.root ? local.weight : 0;
        };
        const auto best = std::ranges::max_element(locals, {}, claim);
        if (best == locals.end() || claim(*best) < least_weight_for_register) break;
        best->home = Value::of(best->home.type, reg);
        ++count;
    }
    return count;
}

}  // namespace

void FunctionCompiler::begin(const Links& links, std::uint32_t function) {
    links_ = &links;
    function_ = function;
    phase_ = Phase::survey;
    survey_.begin(links.module, function, links.counts_branches);
    scopes_.assign(1, {0, {}, links.module.type_of(function).results});
    detours_.clear();
    handlers_.clear();
    landings_.clear();
    tail_exit_ = hand_over_ = {};
    flags_.reset();
    mark_ = {};
    alive_ = true;
}

std::optional<Routine> FunctionCompiler::advance() {
    if (phase_ == Phase::survey && survey_.advance(most_at_once)) {
        enter();
        step_ = survey_.steps.data();
        landmarks_ = survey_.landmarks;
        phase_ = Phase::body;
    }
    if (phase_ == Phase::body && write_body()) {
        leave();
        phase_ = Phase::detours;
    }
    return phase_ == Phase::detours && write_detours() ? std::optional{finish()} : std::nullopt;
}

bool FunctionCompiler::write_body() {
    // The last step is the function's `end`.
    const Step* const last = &survey_.steps.back();
    for (const Step* const until = step_ + std::min(last - step_, most_at_once); step_ != until; ++step_) {
        const Op next = step_[1].info->op;
        const Value* const home =
            next == Op::local_set || next == Op::local_tee ? &survey_.locals[step_[1].index].home : nullptr;
        stack_.next_instruction(home != nullptr && home->is_register() ? home : nullptr);
        if (!landmarks_.empty() && &survey_.steps[landmarks_.front().step] == step_) {
            pass(landmarks_.front());
            landmarks_ = landmarks_.subspan(1);
        }
        step();
    }
    return step_ == last;
}

Routine FunctionCompiler::finish() {
    layout::SavedRegisters saved;
    for (std::size_t i = 0; i < saved_registers_; ++i)
        saved.set(places_of_preserved[i], out_.incoming() - saved_at_ - 8 * i);
    for (Frame::Landing& row : landings_) row.offset = handlers_[row.offset].landing.position;
    return out_.finish(saved, landings_);
}

// From the stack pointer up: outgoing arguments, the depth, the root frame's address, locals, operands, saved
// registers.
void FunctionCompiler::enter() {
    const wasm::Body& body = links_->module.body_of(function_);
    const wasm::Types params = links_->module.type_of(function_).params;
    const auto cell_bytes = static_cast<std::int64_t>(layout::frame_cell_bytes(body.has_vectors));
    take_notes();
    saved_registers_ = assign_registers(survey_.locals);
    auto top = static_cast<std::int64_t>(survey_.outgoing_bytes);
    depth_ = Value::at(ValueType::i32, rsp, std::exchange(top, top + 8));
    if (roots().has_frame) root_frame_ = Value::at(ValueType::i64, rsp, std::exchange(top, top + 8));
    covered_ = 0;
    locals_at_ = top;
    std::size_t used_params = 0;
    for (std::uint32_t id = 0; Survey::Local& local : survey_.locals) {
        if (!local.home.is_register()) local.home = Value::at(local.home.type, rsp, top);
        // A frame that may be handed over has a cell for each local, so that one copy takes them all.
        if (!local.home.is_register() || leaves_loops()) top += cell_bytes;
        local.home.local = id++;
        if (local.index < params.size()) used_params = std::max<std::size_t>(used_params, local.index + 1);
    }
    stack_.start(top, cell_bytes);
    saved_at_ = top + static_cast<std::int64_t>(body.max_operands) * cell_bytes;

    out_.open_frame(saved_at_ + 8 * saved_registers_);
    out_.sub(edi, 1);
    out_.jump_if(Condition::below, out_.trap(TrapKind::call_depth));
    if (survey_.calls || leaves_loops()) out_.mov(depth_.address(0), edi);
    for (std::size_t i = 0; i < saved_registers_; ++i) out_.mov(ptr[rsp + saved_at_ + 8 * i], preserved_registers[i]);

    arguments_.clear();
    ArgumentPlaces places{links_->module, out_.incoming()};
    for (const ValueType type : params.first(used_params)) arguments_.push_back(places.next(type));
    // Those in registers come first, since the others pass through registers.
    for (const bool in_register : {true, false})
        for (const Survey::Local& local : survey_.locals)
            if (local.index < used_params && arguments_[local.index].is_register() == in_register)
                out_.move(local.home, arguments_[local.index]);
    for (const Survey::Local& local : survey_.locals) {
        if (local.index < params.size() || !local.read_unset || local.root) continue;
        if (local.home.type == ValueType::v128) out_.pxor(xmm0, xmm0);
        out_.move(local.home, local.home.type == ValueType::v128 ? Value::of(ValueType::v128, xmm0)
                                                                 : Value::constant(local.home.type, 0));
    }
    if (roots().has_frame) open_root_frame();
    count_entry();
    const bool is_never_inlined = traits().tiers_by_function && links_->module.functions[function_].escapes;
    if (survey_.calls || survey_.steps.size() >= least_steps_to_count || is_never_inlined)
        count_work(survey_.blocks[1]);
}

void FunctionCompiler::restore_registers() {
    if (roots().has_slots()) close_root_frame();
    for (std::size_t i = 0; i < saved_registers_; ++i) out_.mov(preserved_registers[i], ptr[rsp + saved_at_ + 8 * i]);
}

void FunctionCompiler::leave() {
    if (!landmarks_.empty()) pass(landmarks_.front());
    if (alive_) carry(scopes_.front());
    out_.bind(scopes_.front().label);
    restore_registers();
    out_.close_frame();
    if (leaves_loops()) hand_over();
    if (tail_exit_.is_awaited()) {
        out_.bind(tail_exit_);
        restore_registers();
        out_.close_frame_for_tail_call();
    }
}

bool FunctionCompiler::write_detours() {
    for (std::ptrdiff_t count = 0; count < most_at_once && !detours_.empty(); ++count, detours_.pop_back()) {
        Detour& detour = detours_.back();
        out_.bind(detour.start);
        if (detour.foreign_type) {
            out_.mov(r10, rax);
            out_.point(rax, links_->targets + links_->module.functions.size() + *detour.foreign_type);
        } else {
            report_tick(detour);
        }
        out_.jump(detour.back);
    }
    return detours_.empty();
}

void FunctionCompiler::pass(const Survey::Landmark& landmark) {
    if (landmark.starts_site) out_.start_site(landmark.site);
    if (alive_ && roots().operands != 0) follow_roots(landmark.site);
    if (landmark.fuel == 0) return;
    // A stretch may start between a comparison and its use.
    if (flags_) out_.set_if(*flags_, dl);
    out_.sub(qword[instance + offsetof(layout::Instance, fuel.left)], landmark.fuel);
    if (landmark.tests_fuel) {
        out_.mov(rax, ptr[instance + offsetof(layout::Instance, fuel.left)]);
        out_.mov(ptr[instance + offsetof(layout::Instance, fuel.tested)], rax);
        out_.jump_if(Condition::negative, out_.trap(TrapKind::out_of_fuel));
    }
    if (links_->module.metering == wasm::Metering::by_function) {
        out_.mov(rax, ptr[instance + offsetof(layout::Instance, fuel_by_function)]);
        out_.add(qword[rax + function_ * sizeof(std::uint64_t)], landmark.fuel);
    }
    if (!flags_) return;
    out_.test(dl, dl);
    flags_ = Condition::not_equal;
}

void FunctionCompiler::get_local() {
    const Survey::Local& local = survey_.locals[step_->index];
    if (!local.root) return stack_.push(local.home);
    const Value result = stack_.result(ValueType::i64);
    load_root(result, *local.root);
    stack_.push(result);
}

void FunctionCompiler::set_local(bool keep) {
    if (const std::optional<std::int64_t> root = survey_.locals[step_->index].root) {
        store_root(*root, stack_.top(1)[0]);
        if (!keep) stack_.pop();
        return;
    }
    const Value& home = survey_.locals[step_->index].home;
    const Value value = stack_.pop();
    if (value.local != home.local) stack_.detach(home.local);
    out_.move(home, value);
    if (mark_.local == home.local) mark_ = {};
    if (keep) stack_.push(home.is_register() ? home : value);
}

void FunctionCompiler::step() {
    switch (const Op op = row().op) {
    case Op::unreachable: alive_ = false; return out_.jump(out_.trap(TrapKind::unreachable));
    case Op::nop: return;
    case Op::block:
    case Op::loop:
    case Op::if_: return open();
    case Op::else_: return else_();
    case Op::end:
    case Op::delegate: return end();
    case Op::br: alive_ = false; return branch(scope(step_->index));
    case Op::br_if: return branch_if(counted_condition());
    case Op::br_table: alive_ = false; return branch_table();
    case Op::return_: alive_ = false; return branch(scopes_.front());
    case Op::call:
    case Op::return_call: return call();
    case Op::call_indirect:
    case Op::call_ref:
    case Op::return_call_indirect:
    case Op::return_call_ref: return call_indirect();
    case Op::try_table:
    case Op::try_: return open_try();
    case Op::catch_:
    case Op::catch_all: return catch_();
    case Op::br_on_cast:
    case Op::br_on_cast_fail: return branch_on_cast();
    case Op::rethrow:
    case Op::throw_:
    case Op::throw_ref: return throw_();
    case Op::br_on_null:
    case Op::br_on_non_null:
    case Op::ref_as_non_null: return test_reference();
    case Op::drop: stack_.pop(); return;
    case Op::select: return select();
    case Op::local_get: return get_local();
    case Op::local_set: return set_local(false);
    case Op::local_tee: return set_local(true);
    case Op::ref_null: return stack_.push(Value::constant(ValueType::i64, 0));
    case Op::ref_is_null:
    case Op::eqz: return conclude(!condition());
    case Op::store:
    case Op::store_lane: return store();
    default:
        if (wasm::is_access(op)) return wasm::is_modification(op) ? modify() : load();
        if (wasm::is_on_objects(op)) return on_objects();
        if (op < Op::constant) return state();
        if (wasm::is_vector(row().result) || wasm::is_vector(row().params[0])) return vector();
        if (op != Op::constant) return wasm::is_float(row().params[0]) ? floating() : integer();
        stack_.push(Value::literal(wasm::type_of(row().result), step_->bits));
    }
}

}  // namespace oribi::baseline
