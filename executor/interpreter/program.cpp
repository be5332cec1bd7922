#include "executor/interpreter/routine.hpp"

namespace oribi::interpreter {
namespace {

/// For the native frames between one WebAssembly call and the next, even in an instrumented build.
constexpr std::size_t native_bytes_per_call = 1024;

}  // namespace

Program::Program(const wasm::Module& module) : module_{module}, routines_(module.functions.size()) {
    if (module.traits().constant_table)
        if (auto table = module.constant_table()) table_ = std::move(*table);
    std::size_t most_arguments = 0;
    for (const wasm::Body& body : module.bodies) most_arguments = std::max(most_arguments, body.max_operands);
    std::uint64_t largest = 0;
    for (std::uint32_t function = module.imported_functions; function < module.functions.size(); ++function) {
        // The arguments of a call are operands first, so only the host can pass more than there are of those.
        const std::size_t params = module.type_of(function).params.size();
        largest = std::max(largest, frame_cells(module, function) - params + std::min(params, most_arguments));
    }
    if (module.has_tail_calls) tail_call_cells_ = module.widest_type();
    bytes_per_call_ = (largest + tail_call_cells_) * sizeof(Slot) + native_bytes_per_call;
}

Program::~Program() {
    for (const std::atomic<const Routine*>& routine : routines_) delete routine.load();
}

const Routine* Program::translate(std::uint32_t function, const GiveUp& give_up) const {
    if (const Routine* const known = routine(function)) return known;
    std::unique_lock lock{mutex_};
    auto earlier = unfinished_.extract(function);
    lock.unlock();
    std::unique_ptr<Translation> work = earlier ? std::move(earlier.mapped()) : start_translation(module_, function);
    std::optional<Routine> made;
    while (!(made = work->advance())) {
        if (!give_up()) continue;
        lock.lock();
        // Another thread may have begun the same function afresh meanwhile. The work that was taken up is ahead of
        // that.
        if (routine(function) == nullptr && (earlier || !unfinished_.contains(function)))
            unfinished_[function] = std::move(work);
        return nullptr;
    }
    auto ours = std::make_unique<const Routine>(std::move(*made));
    const Routine* theirs = nullptr;
    lock.lock();
    unfinished_.erase(function);
    return routines_[function].compare_exchange_strong(theirs, ours.get()) ? ours.release() : theirs;
}

}  // namespace oribi::interpreter
