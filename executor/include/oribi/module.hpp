#pragma once

#include <oribi/rules.hpp>

#include <chrono>
#include <memory>
#include <optional>

namespace oribi {

namespace core {
class LoadedModule;
struct DecodedModule;
struct Access;
}  // namespace core

/// An import or an export.
struct Extern {
    std::string module;  ///< Empty for an export.
    std::string name;
    ExternKind kind;
    const FunctionType& type;  ///< Empty unless it is a function.
    /// Keeps `type` alive. Thousands of functions may have one very long type, so they share it.
    std::shared_ptr<const void> owner;
};

struct ModuleInfo {
    std::vector<Extern> imports;
    std::vector<Extern> exports;
    std::uint32_t functions = 0;  ///< The number of functions that the module defines.
};

/// Checks a module against a rule set without compiling it, or throws `ModuleError`. Only `Rules::antelope` reads
/// `limits`. What a chain asks of imports and exports is the host's to check, on the result.
ORIBI_API ModuleInfo validate(Bytes wasm, Rules rules, const Limits& limits = {});

/// A module that has passed `validate`, kept in its decoded form so that `Engine::load` need not check it again. It
/// holds a copy of the binary. Copies share it, and any thread may use it.
class ORIBI_API ValidModule {
public:
    /// Throws `ModuleError`, as `validate` does.
    ValidModule(Bytes wasm, Rules rules, const Limits& limits = {});

    [[nodiscard]] Bytes binary() const noexcept;
    [[nodiscard]] Rules rules() const noexcept;
    [[nodiscard]] const Limits& limits() const noexcept;
    [[nodiscard]] ModuleInfo info() const;

private:
    friend core::Access;
    std::shared_ptr<const core::DecodedModule> state_;
};

/// An exported function. It keeps its module alive.
class ORIBI_API Function {
public:
    [[nodiscard]] const FunctionType& type() const noexcept;

private:
    friend core::Access;
    Function(std::shared_ptr<core::LoadedModule> module, std::uint32_t index) noexcept
        : module_{std::move(module)}, index_{index} {}

    std::shared_ptr<core::LoadedModule> module_;
    std::uint32_t index_;
};

enum class Tier : std::uint8_t { interpreter, baseline, optimised };

/// How far LLVM is with a module.
enum class CompileState : std::uint8_t {
    idle,  ///< Optimised code for the whole module was not asked for, or was cancelled.
    compiling,
    optimised,
    unoptimised,  ///< Native code from a second attempt, after the first passed a limit.
    failed,       ///< The module stays in its tier.
};

struct CompileStatus {
    CompileState state = CompileState::idle;
    double progress = 0;  ///< From 0 to 1.
    bool from_cache = false;
    bool cached = false;  ///< The code cache has the code now, from this compilation or an earlier one.
    std::string reason;   ///< Why an attempt failed.
    /// The functions that run more slowly, since their accesses to memory could not be shown safe once optimised.
    std::uint32_t slow_functions = 0;
};

/// A validated module, bound to its host functions. Copies share it, and any thread may use it.
class ORIBI_API Module {
public:
    [[nodiscard]] std::optional<Function> function(std::string_view name) const;
    [[nodiscard]] ModuleInfo info() const;
    /// The tier that a run would start in now.
    [[nodiscard]] Tier tier() const noexcept;
    /// Makes that tier's code for every function now, where a run would make it for each on its first call. It stops
    /// after about this long and returns false, and the next call goes on from there.
    [[nodiscard]] bool prepare(std::chrono::nanoseconds time) const;

    /// Reports how far compilation is, without asking for any.
    [[nodiscard]] CompileStatus status() const;
    /// Under `Strategy::tiered`, asks for optimised code whether or not the module is hot. It does not wait.
    void optimise() const;
    /// Asks for optimised code, moves the module to the front of the queue, and blocks until it is no longer compiling.
    CompileStatus wait() const;
    CompileStatus wait_for(std::chrono::milliseconds time) const;
    /// Gives up on optimised code that is not ready, as dropping the module does. It then stays in its tier.
    void cancel() const;

private:
    friend core::Access;
    explicit Module(std::shared_ptr<core::LoadedModule> module) noexcept : module_{std::move(module)} {}

    std::shared_ptr<core::LoadedModule> module_;
};

}  // namespace oribi
