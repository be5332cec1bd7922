#include "compiler/baseline/survey.hpp"

#include "compiler/baseline/convention.hpp"

namespace oribi::baseline {

using wasm::Op;

void Survey::begin(const wasm::Module& module, std::uint32_t function, bool counts_branches) {
    module_ = &module;
    counts_branches_ = counts_branches;
    function_ = function;
    steps.clear();
    locals.clear();
    labels.clear();
    catches.clear();
    landmarks.clear();
    stretches_ = module.is_metered() ? std::optional{wasm::Stretches{module, function}} : std::nullopt;
    has_source_lines_ = module.has_source_lines();
    outer_loops.clear();
    counted.clear();
    counters = 0;
    open_.clear();
    loops_.clear();
    far_locals_.clear();
    blocks.assign(1, {.open = false});
    outgoing_bytes = 0;
    calls = false;
    const wasm::Body& body = module.body_of(function);
    near_locals_.assign(std::min(module.type_of(function).params.size() + body.local_count(), body.code.size()), 0);
    steps.reserve(body.code.size());

    open({}, module.type_of(function).results, true);
    code_.emplace(module, function);
    saves_operands_ = body.roots.operands != 0;
    for (Step unused{}; const std::uint32_t local : body.roots.locals)
        use(local, unused).root = body.roots.local_offset(local);
    count(1);
    dead_code_ = {};
    alive_ = true;
}

bool Survey::advance(std::size_t instructions) {
    for (wasm::InstructionReader& code = *code_; instructions > 0 && !open_.empty(); --instructions) {
        const wasm::Instruction& instruction = code.next();
        const Op op = instruction.info->op;
        if (!alive_ && !dead_code_.ends_at(op)) continue;
        alive_ = !wasm::never_goes_on(op);
        ++blocks[loops_.back()].steps;
        if (stretches_ || has_source_lines_ || saves_operands_) note_landmark(instruction);
        note(instruction, steps.emplace_back(Step{instruction.info, instruction.index, instruction.second, 0}));
    }
    return open_.empty();
}

void Survey::note_landmark(const wasm::Instruction& instruction) {
    const bool pays = stretches_ && stretches_->add(instruction);
    if (pays) paying_ = landmarks.size();
    const bool starts_site = has_source_lines_ && (pays || wasm::may_stop(instruction.info->op));
    if (pays || starts_site || saves_operands_)
        landmarks.push_back(
            {static_cast<std::uint32_t>(steps.size()), code_->site(), starts_site, 0, pays && stretches_->tests()});
    if (stretches_ && stretches_->total() != 0) landmarks[paying_].fuel = stretches_->total();
}

void Survey::open(wasm::Types params, wasm::Types results, bool is_loop) {
    open_.push_back(blocks.size());
    if (is_loop) loops_.push_back(blocks.size());
    blocks.push_back({params, results, is_loop});
}

void Survey::open_loop(const wasm::Instruction& instruction) {
    const bool is_outer = loops_.size() == 1;
    if (is_outer) outer_loops.push_back(code_->site());
    blocks[loops_.back()].has_inner_loop = true;
    open(instruction.params, instruction.results, true);
    blocks.back().is_outer_loop = is_outer;
    blocks.back().site = code_->site();
}

void Survey::count(std::uint32_t outcomes) {
    if (!counts_branches_) return;
    counted.push_back({code_->site(), counters, outcomes});
    counters += outcomes == Notes::hashed ? 2 * Notes::buckets : outcomes;
}

void Survey::close() {
    Block& block = blocks[open_.back()];
    block.open = false;
    if (block.is_loop) loops_.pop_back();
    open_.pop_back();
}

void Survey::note_call(const FunctionType& type) {
    calls = true;
    if (type.params.size() > ArgumentPlaces::integer_registers.size())
        outgoing_bytes = std::max(outgoing_bytes, ArgumentPlaces::stack_bytes(*module_, type.params));
}

Survey::Local& Survey::use(std::uint32_t index, Step& step) {
    std::uint32_t& place = index < near_locals_.size() ? near_locals_[index] : far_locals_[index];
    if (place == 0) {
        locals.push_back({index, {held_as(module_->local_type(function_, index).kind())}});
        place = locals.size();
    }
    Local& local = locals[step.index = place - 1];
    local.weight += std::uint64_t{1} << 2 * std::min<std::size_t>(loops_.size() - 1, 8);
    return local;
}

void Survey::note(const wasm::Instruction& instruction, Step& step) {
    switch (const Op op = instruction.info->op) {
    case Op::try_table:
        step.second = instruction.catches.size();
        step.bits = catches.size();
        catches.insert(catches.end(), instruction.catches.begin(), instruction.catches.end());
        [[fallthrough]];
    case Op::block:
    case Op::try_:
    case Op::if_:
        if (op == Op::if_) count(2);
        step.index = blocks.size();
        return open(instruction.params, instruction.results, false);
    case Op::loop: step.index = blocks.size(); return open_loop(instruction);
    case Op::br_if: return count(2);
    case Op::else_: close(); return open({}, {}, false);
    case Op::end:
    case Op::delegate: return close();
    case Op::catch_:
    case Op::catch_all:
        close();
        open({}, {}, false);
        [[fallthrough]];
    case Op::rethrow: {
        const wasm::Body& body = module_->body_of(function_);
        if (const auto kept = body.exception_local(code_->site()))
            step.bits = 1 + body.roots.local_offset(*kept).value();
        return;
    }
    case Op::atomic_notify:
    case Op::atomic_wait:
        step.second = wasm::bytes_of(instruction.info->stored);
        step.bits = instruction.offset;
        outgoing_bytes = std::max(outgoing_bytes, 4 * sizeof(Slot));
        return;
    case Op::br_table:
        step.second = instruction.labels.size();
        step.bits = labels.size();
        labels.insert(labels.end(), instruction.labels.begin(), instruction.labels.end());
        return count(step.second + 1);
    case Op::local_get: {
        // A jump past a set lands after the end of a block around it. So while the innermost one is open, it has run.
        Local& local = use(instruction.index, step);
        local.read_unset |= !blocks[local.set_in].open;
        return;
    }
    case Op::local_set:
    case Op::local_tee:
        if (Local& local = use(instruction.index, step); !blocks[local.set_in].open) local.set_in = open_.back();
        return;
    case Op::constant:
    case Op::shuffle:
        step = {step.info, static_cast<std::uint32_t>(instruction.bits[1]),
                static_cast<std::uint32_t>(instruction.bits[1] >> 32), instruction.bits[0]};
        return;
    default:
        if (wasm::is_call(op)) {
            note_call(module_->types[module_->called_type(op, instruction.index)]);
            if (!wasm::is_direct_call(op) && module_->traits().constant_table) count(Notes::hashed);
        } else if (op > Op::table_set && op <= Op::data_drop && !wasm::is_on_objects(op)) {
            outgoing_bytes = std::max(outgoing_bytes, 3 * sizeof(Slot));  // For `Runtime::execute`.
        } else if (op > Op::data_drop) {
            step.bits = instruction.offset;
            step.second = instruction.lane;
        }
    }
}

}  // namespace oribi::baseline
