// A `try_table` adds no code to the way through it. Its clauses come after its end, where a throw jumps and where the
// runtime resumes a call that has thrown. It has spilled the operand stack, and locals are always at home during a
// call, so that landing finds everything as a branch would.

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
    if (step_->second == 0) return;
    const std::uint32_t outer = std::exchange(scopes_.back().handler, handlers_.size());
    handlers_.push_back({std::span{survey_.catches}.subspan(step_->bits, step_->second), outer});
}

void FunctionCompiler::throw_() {
    const std::size_t count = row().op == Op::throw_ ? links_->module.payload_of(step_->index).size() : 1;
    for (std::size_t i = 0; const Value& value : stack_.top(count))
        out_.move(transfer_cell(links_->module, value.type, i++), value);
    execute_on_transfer(row().op, step_->index, 0);
    out_.jump(landing(scopes_.back().handler));
    alive_ = false;
}

void FunctionCompiler::try_clauses() {
    Handler& handler = handlers_[scopes_.back().handler];
    if (!handler.is_reached) return;
    if (std::exchange(alive_, false)) branch(scopes_.back());
    out_.bind(handler.landing);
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
