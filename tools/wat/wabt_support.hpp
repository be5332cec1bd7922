#pragma once

#include <wabt/error.h>
#include <wabt/ir.h>
#include <wabt/wast-lexer.h>
#include <wabt/wast-parser.h>

#include <cstddef>
#include <functional>
#include <vector>

namespace oribi::text {

/// The binary format, with names. Throws `std::invalid_argument`.
[[nodiscard]] std::vector<std::byte> encode(const wabt::Module& module);

/// Throws the first of `errors` as a `std::invalid_argument`, if there is one or `result` is a failure.
void require_parsed(wabt::Result result, const wabt::Errors& errors);

/// WebAssembly 2.0, and the parts of 3.0 that wabt writes in their final form. Its exceptions are the legacy ones,
/// and its typed references and garbage collection are earlier drafts.
[[nodiscard]] wabt::Features wasm3_features();

/// What `parser` makes of `source`. Throws `std::invalid_argument`.
template <class Tree>
[[nodiscard]] std::unique_ptr<Tree> parse_text(std::string_view source, auto parser) {
    wabt::Errors errors;
    std::unique_ptr<Tree> tree;
    const auto attempt = [&](const wabt::Features& features) {
        errors.clear();
        const auto lexer = wabt::WastLexer::CreateBufferLexer("", source.data(), source.size(), &errors);
        wabt::WastParseOptions options{features};
        return parser(lexer.get(), &tree, &errors, &options);
    };
    // 2.0 comes first, so that no later feature changes what a text of 2.0 means.
    if (Failed(attempt({})) || !errors.empty()) require_parsed(attempt(wasm3_features()), errors);
    return tree;
}

/// Runs `work` in a child process, because wabt aborts or overflows its stack on some input. What it throws, and its
/// death, become a `std::invalid_argument`.
std::vector<std::byte> in_child_process(const std::function<std::vector<std::byte>()>& work);

}  // namespace oribi::text
