#include "tools/chain/execution/contracts.hpp"

#include <oribi/profiler.hpp>

namespace oribi::chain {
namespace {

constexpr int needed_later = 0;
constexpr int needed_now = 1;

}  // namespace

Contracts::Entry& Contracts::load(const Digest& hash, Bytes wasm, int priority) {
    Entry* const entry = entries_.find(hash);
    return entry != nullptr ? *entry : entries_.add(hash, {{engine_, wasm, priority}});
}

void Contracts::prepare(const Digest& hash, Bytes wasm) {
    try {
        load(hash, wasm, needed_later);
    } catch (const Error&) {
        return;
    }
}

const antelope::Contract& Contracts::first_use(const Code& code, Name account) {
    const Module module = load(code.hash, code.wasm, needed_now).contract.module();
    label_for_profile(module, to_string(account));
    await(module);
    // Waiting may have loaded others, and so dropped this entry.
    Entry& entry = load(code.hash, code.wasm, needed_now);
    entry.used = true;
    return entry.contract;
}

void Contracts::await(const Module& module) const {
    if (engine_.strategy() != Strategy::aot) return;
    if (observer_ != nullptr) observer_->on_waiting(module);
    module.wait();
}

void Contracts::wait() const {
    std::vector<Module> modules;
    for (const auto& entry : entries_.entries()) modules.push_back(entry.value.contract.module());
    for (const Module& module : modules) await(module);
}

}  // namespace oribi::chain
