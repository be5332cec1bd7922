#pragma once

#include "tools/replay/state/state.hpp"

#include <oribi/antelope/contract.hpp>

namespace oribi::replay {

/// The loaded contracts, by code hash. Past its capacity it drops the one that was used longest ago.
class Contracts {
public:
    explicit Contracts(Engine engine, std::size_t capacity = 512) : engine_{std::move(engine)}, capacity_{capacity} {}

    [[nodiscard]] const Engine& engine() const noexcept { return engine_; }

    /// Valid until the next call of any method. Throws `Error` if the code cannot run. Profiles name the
    /// code after the first account that runs it.
    [[nodiscard]] const Contract& get(const Code& code, Name account) {
        const auto found = entries_.find(code.hash);
        if (found == entries_.end() || !found->second.used) [[unlikely]]
            return first_use(code, account);
        found->second.last_use = ++clock_;
        return found->second.contract;
    }

    /// Starts compiling code that will be needed. Code that cannot run is left to fail when it does.
    void prepare(const Digest& hash, Bytes wasm);

    /// Waits until nothing is compiling.
    void wait() const;

    [[nodiscard]] bool holds(const Digest& hash) const { return entries_.contains(hash); }
    [[nodiscard]] std::size_t size() const noexcept { return entries_.size(); }

    /// Something useful to do while a contract that is needed compiles. It returns false when it has no more.
    std::function<bool()> while_waiting;

private:
    struct Entry {
        Contract contract;
        std::uint64_t last_use = 0;
        bool used = false;
    };

    Entry& load(const Digest& hash, Bytes wasm, int priority);
    const Contract& first_use(const Code& code, Name account);

    Engine engine_;
    std::size_t capacity_;
    boost::unordered_flat_map<Digest, Entry, KeyHash> entries_;
    std::uint64_t clock_ = 0;
};

}  // namespace oribi::replay
