#include "tools/chain/execution/contracts.hpp"

#include <oribi/profiler.hpp>

namespace oribi::chain {
namespace {

constexpr int needed_later = 0;
constexpr int needed_now = 1;

}  // namespace

Contracts::Entry& Contracts::load(const Digest& hash, const auto& code, int priority) {
    Entry* const entry = entries_.find(hash);
    return entry != nullptr ? *entry : entries_.add(hash, {{engine_, code, hash, priority}});
}

void Contracts::load_if_it_runs(const Digest& hash, const auto& code) try {
    load(hash, code, needed_later);
} catch (const Error&) {
    return;
}

void Contracts::prepare(const Digest& hash, Bytes wasm) { load_if_it_runs(hash, wasm); }

Digest Contracts::admit(Bytes wasm, const State& state, bool producing) {
    const auto check = [&](const auto& code) {
        return antelope::admit(code, state.features, state.parameters.wasm, producing, state.whitelist);
    };
    for (const NewCode& code : expected_) {
        if (code.wasm.data() != wasm.data() || code.wasm.size() != wasm.size()) continue;
        check(code.module);
        entries_.add(code.hash, {code.contract});
        return code.hash;
    }
    const ValidModule module = check(wasm);
    const Digest hash = sha256(wasm);
    load_if_it_runs(hash, module);
    return hash;
}

const antelope::Contract& Contracts::first_use(const Code& code, Name account) {
    const Module module = load(code.hash, Bytes{code.wasm}, needed_now).contract.module();
    label_for_profile(module, to_string(account));
    const auto start = std::chrono::steady_clock::now();
    if (engine_.strategy() == Strategy::aot) await(module);
    waited_ = std::chrono::steady_clock::now() - start;
    // Waiting may have loaded others, and so dropped this entry.
    Entry& entry = load(code.hash, Bytes{code.wasm}, needed_now);
    entry.used = true;
    return entry.contract;
}

void Contracts::await(const Module& module) const {
    if (on_waiting_) on_waiting_(module);
    module.wait();
}

std::vector<Module> Contracts::modules() const {
    std::vector<Module> modules;
    for (const auto& entry : entries_.entries()) modules.push_back(entry.value.contract.module());
    return modules;
}

void Contracts::wait() const {
    if (engine_.strategy() == Strategy::aot) optimise();
}

void Contracts::optimise() const {
    for (const Module& module : modules()) module.optimise();
    for (const Module& module : modules()) await(module);
}

}  // namespace oribi::chain
