#pragma once

#include <oribi/engine.hpp>
#include "compiler/wasm/module.hpp"
#include "executor/core/profiler/profile.hpp"
#include "executor/core/tiers/tiers.hpp"
#include "executor/interpreter/interpreter.hpp"
#include "memory/action_memory.hpp"

#include <mutex>

namespace oribi::core {

/// What every action of an Antelope module starts from.
struct InitialState {
    explicit InitialState(const wasm::Module& module);

    std::uint32_t pages;
    memory::DataImage data;
    std::vector<std::pair<std::uint32_t, std::uint64_t>> mutable_globals;
    std::optional<TrapKind> failure;  ///< Set if a segment does not fit. Every action then fails with this trap.
};

/// A module's sections, with the copy of the binary that they point into.
struct DecodedModule {
    /// Leaves the function bodies unchecked. Throws `ModuleError`.
    DecodedModule(Bytes bytes, Rules rules, const Limits& limits);

    std::shared_ptr<const std::vector<std::byte>> binary;
    wasm::Module wasm;
    Rules rules;
    Limits limits;
    bool can_run = false;  ///< The bodies are validated, and none has code after its end.
};

/// What it takes to find the source lines of a module, which may be gone by then.
struct DebugInfo {
    std::shared_ptr<const std::vector<std::byte>> binary;
    std::vector<service::SourceQuery::Section> dwarf;
    std::uint32_t code_start;
};

/// What a `Module` handle shares.
class LoadedModule {
public:
    /// Binds the imports. The function bodies may stay unchecked until `compile`.
    LoadedModule(std::shared_ptr<EngineState> engine, DecodedModule source, const Imports& imports,
                 const ModuleOptions& options);
    ~LoadedModule();

    /// Throws `ModuleError` if an import is not one of the host functions.
    void require_all_imports() const;
    /// Takes the module's code from the cache, or else sets up its first tier.
    void compile();
    /// As `Module::prepare`.
    [[nodiscard]] bool prepare(Clock::time_point until);
    [[nodiscard]] service::Request request() const;

    [[nodiscard]] const wasm::Module& wasm() const noexcept { return source_.wasm; }
    /// Validates the function bodies, unless that is done, and sets up the interpreter. Cached code needs neither.
    void validate();
    /// The interpreter's program. It exists only if the module has no native code, or after `validate`.
    [[nodiscard]] const interpreter::Program& program() const noexcept { return *program_; }
    /// One for each imported function. `call` is null where no host function was given.
    [[nodiscard]] std::span<const layout::Import> imports() const noexcept { return imports_; }
    /// Returns null unless a profiler covers the module.
    [[nodiscard]] ModuleProfile* profile() const noexcept { return profile_.get(); }
    /// Null unless the module has source lines.
    [[nodiscard]] const std::shared_ptr<const DebugInfo>& debug_info() const noexcept { return debug_info_; }
    [[nodiscard]] const InitialState& initial_state() const noexcept { return *initial_state_; }

    [[nodiscard]] Tiers& tiers() noexcept { return tiers_; }

private:
    void bind(const Imports& imports);
    void set_price(std::uint32_t import, const HostFunction& host);

    std::shared_ptr<EngineState> engine_;
    DecodedModule source_;
    std::optional<interpreter::Program> program_;  ///< Set once the bodies are validated.
    std::mutex validation_;
    ModuleOptions options_;
    std::vector<layout::Import> imports_;
    std::vector<std::shared_ptr<void>> import_states_;
    std::vector<Builtin> builtins_;
    std::shared_ptr<ModuleProfile> profile_;
    std::shared_ptr<const DebugInfo> debug_info_;
    std::optional<InitialState> initial_state_;  ///< Set if every run gets a fresh instance.
    std::atomic<std::uint32_t> prepared_ = 0;    ///< The functions below this one have their code.
    Tiers tiers_;
};

[[nodiscard]] ModuleInfo describe(const wasm::Module& module);

/// Throws `ModuleError` for an import that nothing supplies.
[[noreturn]] void refuse_unknown_import(const wasm::Module& module, const wasm::Import& import);

/// The name of an import, for messages.
[[nodiscard]] std::string full_name(const wasm::Import& import);

}  // namespace oribi::core
