#pragma once

#include "compiler/service/code_options.hpp"
#include "compiler/service/image.hpp"

#include <memory>

namespace oribi::codegen {

/// Compiles the parts of one module. The same input gives the same bytes. Failures are exceptions.
class Compiler {
public:
    /// A worker trusts nobody, so this validates whatever it reads of `wasm` again: for a range or a listing, all of
    /// it.
    Compiler(std::vector<std::byte> wasm, service::CodeOptions options, service::BranchCounts counts = {});
    ~Compiler();

    /// How many functions the module defines.
    [[nodiscard]] std::uint32_t function_count() const noexcept;

    /// The range that starts at 0 also gets the entries.
    [[nodiscard]] service::Image compile(service::FunctionRange range) const;
    [[nodiscard]] service::Image compile(const service::Excerpt& excerpt) const;

    /// The whole module as text.
    [[nodiscard]] std::string listing(service::TextKind kind) const;

    [[nodiscard]] static service::SourceLines source_lines(const service::SourceQuery& query);

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// The version of LLVM in use.
[[nodiscard]] std::string llvm_version();

}  // namespace oribi::codegen
