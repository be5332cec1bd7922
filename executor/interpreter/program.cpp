#include "executor/interpreter/routine.hpp"

namespace oribi::interpreter {
namespace {

/// For the native frames between one WebAssembly call and the next, even in an instrumented build.
constexpr std::size_t native_bytes_per_call = 1024;

}  // namespace

Program::Program(const wasm::Module& module) : module_{module}, routines_(module.functions.size()) {
    if (module.profile == Profile::antelope)
        if (auto table = module.constant_table()) table_ = std::move(*table);
    std::uint64_t largest = 0;
    for (std::uint32_t function = module.imported_functions; function < module.functions.size(); ++function)
        largest = std::max(largest, frame_slots(module, function));
    if (module.has_tail_calls) tail_call_slots_ = module.widest_type();
    bytes_per_call_ = (largest + tail_call_slots_) * sizeof(Slot) + native_bytes_per_call;
}

Program::~Program() {
    for (const std::atomic<const Routine*>& routine : routines_) delete routine.load();
}

const Routine& Program::translate(std::uint32_t function) const {
    auto ours = std::make_unique<const Routine>(interpreter::translate(module_, function));
    const Routine* theirs = nullptr;
    return routines_[function].compare_exchange_strong(theirs, ours.get()) ? *ours.release() : *theirs;
}

}  // namespace oribi::interpreter
