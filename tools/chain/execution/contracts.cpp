#include "tools/replay/execution/contracts.hpp"

#include <oribi/profiler.hpp>

namespace oribi::replay {
namespace {

constexpr int needed_later = 0;
constexpr int needed_now = 1;

}  // namespace

Contracts::Entry& Contracts::load(const Digest& hash, Bytes wasm, int priority) {
    auto found = entries_.find(hash);
    if (found == entries_.end()) {
        Contract contract{engine_, wasm, priority};
        if (entries_.size() >= capacity_)
            entries_.erase(
                std::ranges::min_element(entries_, {}, [](const auto& entry) { return entry.second.last_use; }));
        found = entries_.emplace(hash, Entry{std::move(contract)}).first;
    }
    found->second.last_use = ++clock_;
    return found->second;
}

void Contracts::prepare(const Digest& hash, Bytes wasm) {
    try {
        load(hash, wasm, needed_later);
    } catch (const Error&) {
        return;
    }
}

const Contract& Contracts::first_use(const Code& code, Name account) {
    const Module module = load(code.hash, code.wasm, needed_now).contract.module();
    label_for_profile(module, to_string(account));
    while (while_waiting && module.status().state == CompileState::compiling && while_waiting()) {
    }
    // Waiting may have loaded others, and so moved this entry.
    Entry& entry = load(code.hash, code.wasm, needed_now);
    entry.used = true;
    return entry.contract;
}

void Contracts::wait() const {
    for (const auto& [hash, entry] : entries_) entry.contract.module().wait();
}

}  // namespace oribi::replay
