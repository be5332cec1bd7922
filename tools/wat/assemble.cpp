#include "tools/wat/assemble.hpp"

#include <wabt/binary-writer.h>
#include <wabt/ir.h>
#include <wabt/stream.h>
#include <wabt/wast-lexer.h>
#include <wabt/wast-parser.h>

#include <span>
#include <stdexcept>

namespace oribi::text {

namespace {

// wabt recurses once for each level, and must not run out of stack.
constexpr int max_nesting = 3000;

[[noreturn]] void refuse(const wabt::Location& place, const std::string& cause) {
    throw std::invalid_argument{"line " + std::to_string(place.line) + ", column " +
                                std::to_string(place.first_column) + ": " + cause};
}

std::unique_ptr<wabt::WastLexer> make_lexer(std::string_view source, wabt::Errors& errors) {
    return wabt::WastLexer::CreateBufferLexer("", source.data(), source.size(), &errors);
}

/// Counts open parentheses and, within each, the blocks that are written without one.
void check_nesting(std::string_view source) {
    using enum wabt::TokenType;
    wabt::Errors errors;
    const auto lexer = make_lexer(source, errors);
    std::vector<int> depths{0};
    for (wabt::TokenType previous = Invalid; previous != Eof;) {
        const wabt::Token token = lexer->GetToken();
        const wabt::TokenType type = token.token_type();
        if (type == Lpar || type == LparAnn) depths.push_back(depths.back() + 1);
        if (type == Rpar && depths.size() > 1) depths.pop_back();
        if ((type == Block || type == Loop || type == If || type == Try) && previous != Lpar) ++depths.back();
        if (type == End && depths.back() > 0) --depths.back();
        if (depths.back() > max_nesting)
            refuse(token.loc, "text nests at most " + std::to_string(max_nesting) + " deep");
        previous = type;
    }
}

}  // namespace

std::vector<std::byte> assemble(std::string_view source) {
    check_nesting(source);
    wabt::Errors errors;
    const auto lexer = make_lexer(source, errors);
    wabt::WastParseOptions options{wabt::Features{}};
    std::unique_ptr<wabt::Module> module;
    wabt::MemoryStream out;
    wabt::WriteBinaryOptions write;
    write.write_debug_names = true;
    if (Succeeded(wabt::ParseWatModule(lexer.get(), &module, &errors, &options)) && errors.empty() &&
        Succeeded(wabt::WriteBinaryModule(&out, module.get(), write))) {
        const auto bytes = std::as_bytes(std::span{out.output_buffer().data});
        return {bytes.begin(), bytes.end()};
    }
    if (errors.empty()) throw std::invalid_argument{"the text cannot be assembled"};
    refuse(errors.front().loc, errors.front().message);
}

}  // namespace oribi::text
