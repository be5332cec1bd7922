#pragma once

#include <oribi/imports.hpp>
#include <oribi/module.hpp>

#include <array>
#include <filesystem>

namespace oribi {

namespace core {
class EngineState;
}

enum class Strategy : std::uint8_t {
    tiered,       ///< Start on baseline code, and optimise what is hot.
    aot,          ///< The first run waits for optimised code.
    interpreter,  ///< Never compile.
    baseline,     ///< Never optimise.
};

enum class LogLevel : std::uint8_t { debug, info, warning, error };

/// Called from any thread.
using LogSink = std::function<void(LogLevel, std::string_view)>;

struct EngineOptions {
    Strategy strategy = Strategy::tiered;
    /// The `oribi-compile` program. By default `ORIBI_COMPILE` names it, or it is found beside the running program or
    /// in the installation of this library.
    std::filesystem::path compiler;
    unsigned compile_workers = 0;  ///< 0 is one for each core.
    LogSink log;
    /// A test mode: verifies the compiler's IR, and checks after each reset that all of memory is as new.
    bool self_check = false;
    /// Where native code is kept between processes. It is made if need be. Empty for no cache.
    std::filesystem::path cache_dir;
    std::uint64_t cache_bytes = std::uint64_t{1} << 30;  ///< Beyond this, the least recently used code goes.
    CompileLimits compile_limits;
    /// Under `Strategy::tiered`, a contract counts its branches from its first action, and not only once it is nearly
    /// hot. This is for a host that runs a sample of actions and then calls `Module::optimise`.
    bool counts_branches_from_start = false;
    bool metered = false;  ///< Its modules count their fuel, and a run can be given a limit.
};

struct ModuleOptions {
    Rules rules = Rules::wasm2;
    Limits limits;                     ///< For `Rules::antelope`.
    std::optional<Strategy> strategy;  ///< In place of the engine's.
    int priority = 0;                  ///< Higher compiles sooner.
    bool optimise = true;              ///< False compiles several times faster, to slower code.
    bool baseline_cpu = false;         ///< Native code uses nothing beyond x86-64-v2, whatever this CPU has.
    /// No other instance will supply an import. One that is not a host function is then refused before anything is
    /// compiled, as it always is under Antelope's rules.
    bool standalone = false;
    std::uint32_t piece_bytes = usual_piece_bytes;
    /// The SHA-256 of the binary, if the caller already has it. The code cache trusts it and does not hash the module
    /// again, so a wrong value can run the cached code of another module.
    std::optional<std::array<std::byte, 32>> sha256;
};

enum class Listing : std::uint8_t { ir, assembly };

/// Compiles modules. Copies share one engine, and any thread may use it.
class ORIBI_API Engine {
public:
    explicit Engine(EngineOptions options = {});

    [[nodiscard]] Strategy strategy() const noexcept;
    [[nodiscard]] bool is_metered() const noexcept;

    /// Validates a module and binds it to `imports`. It copies what it needs, and does not wait for LLVM.
    /// Throws `ModuleError`.
    [[nodiscard]] Module load(Bytes wasm, const Imports& imports = {}, const ModuleOptions& options = {}) const;
    /// Binds a module that is already validated. Its own rules and limits apply, and those in `options` are ignored.
    [[nodiscard]] Module load(const ValidModule& module, const Imports& imports = {},
                              const ModuleOptions& options = {}) const;

    /// The optimised LLVM IR or the assembly of a module. Imports that `imports` lacks are plain host calls.
    [[nodiscard]] std::string listing(Bytes wasm, Listing kind, const Imports& imports = {},
                                      const ModuleOptions& options = {}) const;

    /// Fills in the `source` of the frames whose modules have DWARF, which takes a worker some milliseconds. If that
    /// fails, it logs a warning and leaves them empty.
    void add_source_lines(std::span<StackFrame> backtrace) const;

private:
    friend core::Access;
    std::shared_ptr<core::EngineState> state_;
};

/// What this process found out about its machine.
struct SystemInfo {
    std::string version;
    bool fsgsbase = false;  ///< `wrgsbase` sets the GS base; otherwise `arch_prctl` does.
    std::string gs_reason;
    std::string cpu_features;  ///< Those that native code may use.
};

[[nodiscard]] ORIBI_API SystemInfo system_info();

}  // namespace oribi
