#pragma once

#include <oribi/antelope/chain.hpp>
#include <oribi/executor.hpp>

namespace oribi::antelope {

/// Who may call a host function.
enum class Access : std::uint8_t {
    anywhere,
    context_aware,  ///< Not a context-free action.
    privileged,     ///< A privileged receiver, and not a context-free action.
    context_free,   ///< Only a context-free action.
};

struct HostFunctionInfo {
    std::string_view name;
    Access access = Access::anywhere;
    std::optional<Feature> gate;  ///< What must be active before `setcode` accepts the import.
};

/// The host functions that every chain has, by name.
[[nodiscard]] ORIBI_API std::span<const HostFunctionInfo> host_functions();
/// Those that WAX adds to its list of allowed imports at genesis.
[[nodiscard]] ORIBI_API std::span<const HostFunctionInfo> wax_host_functions();

/// Both kinds, in module `env`. They can only be called through a `Runner`.
[[nodiscard]] ORIBI_API const Imports& imports();

/// The checks of `setcode`: the era's rules and limits, the imports and `apply`. A producing node adds a limit on
/// nesting in the first era. If the chain keeps a list of allowed imports, that decides in place of the features.
/// Returns the decoded module, from which a `Contract` is made without validating it again. Throws `Error`.
ORIBI_API ValidModule admit(Bytes wasm, FeatureSet features, const Limits& limits = {}, bool producing = false,
                            std::optional<std::span<const std::string>> allowed_imports = std::nullopt);

/// Applies the checks of `setcode` to a module that was validated earlier, perhaps on another thread. It is validated
/// again only if that was under other rules or limits.
ORIBI_API ValidModule admit(const ValidModule& module, FeatureSet features, const Limits& limits = {},
                            bool producing = false,
                            std::optional<std::span<const std::string>> allowed_imports = std::nullopt);

/// Deployed code, ready to run. Copies share it, and any thread may use it.
class ORIBI_API Contract {
public:
    /// Does not wait for LLVM. Throws `Error`.
    Contract(const Engine& engine, Bytes wasm, int priority = 0);
    /// `hash` must be the SHA-256 of `wasm`. The code cache uses it instead of hashing the code again.
    Contract(const Engine& engine, Bytes wasm, const Digest& hash, int priority = 0);
    /// Takes what `admit` returned and the SHA-256 of its binary, and neither validates nor hashes the code again.
    Contract(const Engine& engine, const ValidModule& module, const Digest& hash, int priority = 0);

    [[nodiscard]] const Module& module() const noexcept { return module_; }
    [[nodiscard]] const Function& apply() const noexcept { return apply_; }

private:
    Module module_;
    Function apply_;
};

/// One action on its way to one receiver.
struct Delivery {
    Name receiver{};
    Action action;
    Name sender{};  ///< The receiver whose inline action or notification this is.
    bool privileged = false;
    bool context_free = false;
    std::string* console = nullptr;  ///< Printed text is appended here. If it is null, nothing is formatted.
    std::optional<std::chrono::steady_clock::time_point> deadline;
    bool producing = false;  ///< Applies the caps on `mod_exp` and on signatures that bind only producers.
    bool read_only = false;  ///< Lifts the limit on a return value, as for a read-only transaction.
    std::size_t console_limit = ~std::size_t{0};  ///< Printing that makes the console longer than this fails.
    std::optional<std::uint64_t> fuel;            ///< As `RunOptions::fuel`. Running out is `tx_cpu_usage_exceeded`.
};

struct Host;
class KnownKeys;

/// Runs contracts against a chain, one delivery at a time. One thread uses it at a time.
class ORIBI_API Runner {
public:
    Runner(const Engine& engine, Chain& chain, Database& database);
    Runner(Runner&& other) noexcept;
    Runner& operator=(Runner&& other) noexcept;
    ~Runner();

    /// Forgets the table iterators. An action shares them with its notifications, so call it once before them all.
    void begin_action() noexcept;

    /// Runs `apply`. Throws `Error` if the contract fails, by a trap or otherwise.
    Outcome deliver(const Contract& contract, const Delivery& delivery);

    /// What the last delivery has used of a metered engine's fuel, whether or not it failed.
    [[nodiscard]] std::uint64_t fuel_used() const noexcept { return fuel_used_; }

    /// Lets contracts take recovered keys from `keys`, which must live until another or null takes its place.
    void use(const KnownKeys* keys) noexcept;

    /// As `Executor::interrupt`.
    void interrupt() noexcept { executor_.interrupt(); }

private:
    Executor executor_;
    std::unique_ptr<Host> host_;
    Outcome thrown_;
    std::uint64_t fuel_used_ = 0;
};

}  // namespace oribi::antelope
