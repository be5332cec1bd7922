// A `try_table` adds no code to the way through it. Its clauses come after its end, where a throw jumps and where the
// runtime resumes a call that has thrown. It has spilled the operand stack, and locals are always at home during a
// call, so that landing finds everything as a branch would. The legacy `try` has its clauses in line, each before the
// code that it guards.

#include "compiler/baseline/convention.hpp"
#include "compiler/baseline/function.hpp"

namespace oribi::baseline {

using wasm::Op;

Label& FunctionCompiler::landing(std::uint32_t handler) {
    if (handler == no_handler) return out_.stopped();
    handlers_[handler].is_reached = true;
    return handlers_[handler].landing;
}

void FunctionCompiler::execute_on_transfer(Op op, std::uint32_t index, std::uint32_t second) {
    out_.lea(r8, transfer_cell(links_->module, ValueType::i64, 0).address(0));
    call_execute(op, index, second);
}

void FunctionCompiler::open_try() {
    open();
    const bool is_try = scopes_.back().is_try = row().op == Op::try_;
    if (!is_try && step_->second == 0) return;
    const std::uint32_t outer = std::exchange(scopes_.back().handler, handlers_.size());
    handlers_.push_back({std::span{survey_.catches}.subspan(step_->bits, is_try ? 0 : step_->second), outer, covered_});
}

void FunctionCompiler::throw_() {
    const wasm::Module& module = links_->module;
    if (row().op == Op::rethrow) {
        load_root(transfer_cell(module, ValueType::exnref, 0), static_cast<std::int64_t>(step_->bits - 1));
    } else {
        const std::size_t count = row().op == Op::throw_ ? module.payload_of(step_->index).size() : 1;
        for (std::size_t i = 0; const Value& value : stack_.top(count))
            out_.move(transfer_cell(module, value.type, i++), value);
    }
    execute_on_transfer(row().op == Op::throw_ ? Op::throw_ : Op::throw_ref, step_->index, 0);
    out_.jump(landing(scopes_.back().handler));
    alive_ = false;
}

void FunctionCompiler::land() {
    Handler& handler = handlers_[scopes_.back().handler];
    if (std::exchange(alive_, false)) branch(scopes_.back());
    out_.bind(handler.landing);
    cover(handler.covered);
}

void FunctionCompiler::catch_() {
    Scope& current = scopes_.back();
    if (current.handler != scope(1).handler) {
        land();
        current.handler = scope(1).handler;
    } else {
        if (alive_) branch(current);
        out_.bind(current.otherwise);
        current.otherwise = {};
    }
    const bool has_tag = row().op == Op::catch_;
    execute_on_transfer(Op::try_table, has_tag ? step_->index : wasm::Catch::any_tag, step_->bits != 0 ? 1 : 0);
    out_.jump_if_stopped(current.otherwise);

    const wasm::Module& module = links_->module;
    const wasm::Types types = has_tag ? module.payload_of(step_->index) : wasm::Types{};
    for (std::size_t i = 0; i < types.size(); ++i)
        out_.move(stack_.cell(types[i], current.height + i), transfer_cell(module, types[i], i));
    if (step_->bits != 0)
        store_root(static_cast<std::int64_t>(step_->bits - 1), transfer_cell(module, ValueType::exnref, types.size()));
    stack_.resume(current.height, types);
    alive_ = true;
}

void FunctionCompiler::end_try() {
    Scope& current = scopes_.back();
    if (current.handler == scope(1).handler) {
        if (std::exchange(alive_, false)) branch(current);
        out_.bind(current.otherwise);
        current.otherwise = {};
    } else if (handlers_[current.handler].is_reached) {
        land();
    } else {
        return;
    }
    out_.jump(landing(scope(row().op == Op::delegate ? step_->index + 1 : 1).handler));
}

void FunctionCompiler::try_clauses() {
    const Handler& handler = handlers_[scopes_.back().handler];
    if (!handler.is_reached) return;
    land();
    for (const wasm::Catch& clause : handler.clauses) {
        Label declined;
        execute_on_transfer(Op::try_table, clause.tag, clause.with_reference ? 1 : 0);
        out_.jump_if_stopped(declined);
        Scope& target = scope(clause.label + 1);
        const wasm::Types types = target.carried();
        for (std::size_t i = 0; i < types.size(); ++i)
            out_.move(place_of_carried(target, i), transfer_cell(links_->module, types[i], i));
        out_.jump(target.label);
        out_.bind(declined);
    }
    out_.jump(landing(handler.outer));
}

}  // namespace oribi::baseline
