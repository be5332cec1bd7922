#pragma once

#include "support/lru.hpp"
#include "tools/chain/observer.hpp"
#include "tools/chain/state/state.hpp"

#include <oribi/antelope/contract.hpp>

namespace oribi::chain {

/// The loaded contracts, by code hash. Past its capacity it drops the one that was used longest ago.
class Contracts {
public:
    static constexpr std::size_t usual_capacity = 512;

    explicit Contracts(Engine engine, std::size_t capacity = usual_capacity, Observer* observer = nullptr)
        : engine_{std::move(engine)}, observer_{observer}, entries_{capacity} {}

    [[nodiscard]] const Engine& engine() const noexcept { return engine_; }

    /// Valid until the next call of any method. Throws `Error` if the code cannot run. Profiles name the
    /// code after the first account that runs it.
    [[nodiscard]] const antelope::Contract& get(const Code& code, Name account) {
        const Entry* const entry = entries_.find(code.hash);
        return entry != nullptr && entry->used ? entry->contract : first_use(code, account);
    }

    /// Loads code that will be needed. Code that cannot run is left to fail when it
    /// does.
    void prepare(const Digest& hash, Bytes wasm);

    /// Takes one that was loaded elsewhere, unless it has that code.
    void add(const Digest& hash, antelope::Contract contract) { entries_.add(hash, {std::move(contract)}); }

    /// Under `Strategy::aot`, waits until nothing is compiling.
    void wait() const;

    [[nodiscard]] bool holds(const Digest& hash) const { return entries_.contains(hash); }
    [[nodiscard]] std::size_t size() const noexcept { return entries_.entries().size(); }

private:
    struct Entry {
        antelope::Contract contract;
        bool used = false;
    };

    /// The library's `==` compares a byte at a time.
    struct Same {
        bool operator()(const Digest& a, const Digest& b) const noexcept { return std::memcmp(&a, &b, sizeof a) == 0; }
    };

    void await(const Module& module) const;
    Entry& load(const Digest& hash, Bytes wasm, int priority);
    const antelope::Contract& first_use(const Code& code, Name account);

    Engine engine_;
    Observer* observer_;
    Lru<Digest, Entry, KeyHash, Same> entries_;
};

}  // namespace oribi::chain
