#pragma once

#include "compiler/service/code_options.hpp"

#include <span>

namespace llvm {
class Function;
class Module;
class TargetMachine;
}  // namespace llvm

namespace oribi::codegen {

/// LLVM's optimiser and code generator, set up for one processor.
class Backend {
public:
    explicit Backend(const service::CodeOptions& options) noexcept : options_{options} {}

    [[nodiscard]] llvm::TargetMachine& machine() const;

    /// Gives an empty module its target.
    void prepare(llvm::Module& module) const;

    /// Takes lowered IR to its final form. `removable` functions go if nothing calls them in the end. Returns the
    /// names of the functions that must be lowered again with every access volatile.
    [[nodiscard]] std::vector<std::string> optimise(llvm::Module& module,
                                                    std::span<llvm::Function* const> removable) const;

    /// An ELF object, or assembly.
    [[nodiscard]] std::string emit(llvm::Module& module, bool assembly) const;

private:
    struct Target;

    [[nodiscard]] Target& target() const;
    void verify(const llvm::Module& module) const;

    const service::CodeOptions& options_;
};

}  // namespace oribi::codegen
