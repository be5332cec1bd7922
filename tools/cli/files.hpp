#pragma once

#include "support/input_file.hpp"

#include <oribi/rules.hpp>

#include <filesystem>

// Every error from here is a `std::runtime_error` that names the file.
namespace oribi::cli {

/// A failure leaves a regular file as it was.
void write_file(const std::filesystem::path& file, Bytes content);

/// For a module, `-` stands for it.
[[nodiscard]] inline bool is_standard_input(const std::filesystem::path& file) { return file == "-"; }

/// A module in the binary format, from a file in that or the text format, or from `write_compiled`. A binary that is
/// larger than the rules allow is refused before it is read.
[[nodiscard]] std::vector<std::byte> read_module(const std::filesystem::path& file, Rules rules);

/// The output of `oribi compile`. It holds no native code: a stranger could have made the file, so that stays in the
/// user's cache.
void write_compiled(const std::filesystem::path& file, Bytes wasm);

/// Returns what `use` makes of a file's module, and names the file if the module is refused.
template <class Use>
auto with_module(const std::filesystem::path& file, Rules rules, Use use) {
    try {
        return use(Bytes{read_module(file, rules)});
    } catch (const ModuleError& error) {
        throw std::runtime_error{file.string() + ": " + error.what()};
    }
}

}  // namespace oribi::cli
