#pragma once

#include "support/lru.hpp"
#include "tools/spring/executor_pool.hpp"

#include <oribi/spring/adapter.hpp>

#include <array>
#include <atomic>

namespace oribi::spring {

/// All of the adapter that needs nothing of Spring: the loaded contracts, and executors to run them. Any thread may use
/// it.
class Runtime {
public:
    using CodeHash = std::array<std::uint64_t, 4>;

    /// Each contract counts as its wasm and this much more, which bounds the number of tiny ones.
    static constexpr std::uint64_t contract_overhead = 32 * 1024;

    Runtime(const AdapterOptions& options, Imports imports);

    /// The `apply` of a contract that is ready: running it compiles nothing.
    [[nodiscard]] std::optional<Function> find(const CodeHash& hash);

    /// Loads a contract unless that is done, and works on its code for about this long. It returns nothing until the
    /// contract is ready. Throws `ModuleError`. A block that is being applied is more `urgent` than a transaction that
    /// may never be in one.
    [[nodiscard]] std::optional<Function> load(const CodeHash& hash, Bytes wasm, bool urgent,
                                               std::chrono::nanoseconds time);

    [[nodiscard]] ExecutorPool::Lease lease() { return ExecutorPool::Lease{executors_}; }

    /// The arguments are the receiver, the action's account and its name.
    [[nodiscard]] std::optional<Trap> run(Executor& executor, const Function& apply,
                                          const std::array<std::uint64_t, 3>& arguments, const RunOptions& options);

    [[nodiscard]] Counts counts() const noexcept { return {actions_, interpreted_}; }

private:
    struct FirstWord {
        std::size_t operator()(const CodeHash& hash) const noexcept { return hash.front(); }
    };

    struct Contract {
        Module module;
        Function apply;
        bool is_ready = false;
    };

    [[nodiscard]] Contract find_or_decode(const CodeHash& hash, Bytes wasm, bool urgent);

    Engine engine_;
    Imports imports_;
    ExecutorPool executors_{engine_};
    std::mutex mutex_;
    Lru<CodeHash, Contract, FirstWord> contracts_;
    std::atomic<std::uint64_t> actions_;
    std::atomic<std::uint64_t> interpreted_;
};

/// The message of the error that a trap becomes.
[[nodiscard]] std::string describe(const Trap& trap);

}  // namespace oribi::spring
