#pragma once

#include "support/lru.hpp"
#include "tools/chain/state/state.hpp"

#include <oribi/antelope/contract.hpp>

namespace oribi::chain {

/// Code that a `setcode` holds, which was validated, hashed and loaded ahead of it.
struct NewCode {
    Bytes wasm;  ///< The very bytes of the action.
    Digest hash;
    ValidModule module;
    antelope::Contract contract;
};

/// The loaded contracts, by code hash. Past its capacity it drops the one that was used longest ago.
class Contracts {
public:
    static constexpr std::size_t usual_capacity = 512;

    /// Is called before a wait for optimised code. It may do other work meanwhile, or cancel the compilation.
    using OnWaiting = std::function<void(const Module&)>;

    explicit Contracts(Engine engine, std::size_t capacity = usual_capacity, OnWaiting on_waiting = {})
        : engine_{std::move(engine)}, on_waiting_{std::move(on_waiting)}, entries_{capacity} {}

    [[nodiscard]] const Engine& engine() const noexcept { return engine_; }

    /// Valid until the next call of any method. Throws `Error` if the code cannot run. Profiles name the
    /// code after the first account that runs it.
    [[nodiscard]] const antelope::Contract& get(const Code& code, Name account) {
        const Entry* const entry = entries_.find(code.hash);
        return entry != nullptr && entry->used ? entry->contract : first_use(code, account);
    }

    /// Loads deployed code that will be needed. Code that cannot run is left to fail when it does.
    void prepare(const Digest& hash, Bytes wasm);

    /// Applies the checks of `setcode`, loads the code as `prepare` does, and returns its hash. Throws `Error`.
    [[nodiscard]] Digest admit(Bytes wasm, const State& state, bool producing);
    /// Tells `admit` of work that it need not do again, in place of what it was told before.
    void expect(std::vector<NewCode> code) noexcept { expected_ = std::move(code); }

    /// Under `Strategy::aot`, waits until nothing is compiling.
    void wait() const;
    /// Waits until every loaded contract has the best code that the strategy allows.
    void optimise() const;

    /// How long `get` has waited for the compiler since this was last called.
    [[nodiscard]] std::chrono::nanoseconds take_time_waited() noexcept { return std::exchange(waited_, {}); }

    void clear() noexcept { entries_.clear(); }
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

    /// A copy, since a wait may load or drop contracts.
    [[nodiscard]] std::vector<Module> modules() const;
    void await(const Module& module) const;
    /// `code` is bytes or a `ValidModule`.
    Entry& load(const Digest& hash, const auto& code, int priority);
    void load_if_it_runs(const Digest& hash, const auto& code);
    const antelope::Contract& first_use(const Code& code, Name account);

    Engine engine_;
    OnWaiting on_waiting_;
    std::chrono::nanoseconds waited_{};
    std::vector<NewCode> expected_;
    Lru<Digest, Entry, KeyHash, Same> entries_;
};

}  // namespace oribi::chain
