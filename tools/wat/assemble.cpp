#include "tools/wat/assemble.hpp"

#include "tools/wat/wabt_support.hpp"

#include <wabt/wast-lexer.h>
#include <wabt/wast-parser.h>

namespace oribi::text {

std::vector<std::byte> assemble(std::string_view source) {
    wabt::Errors errors;
    const auto lexer = wabt::WastLexer::CreateBufferLexer("", source.data(), source.size(), &errors);
    wabt::WastParseOptions options{wabt::Features{}};
    std::unique_ptr<wabt::Module> module;
    require_parsed(wabt::ParseWatModule(lexer.get(), &module, &errors, &options), errors);
    return encode(*module);
}

std::vector<std::byte> assemble_untrusted(std::string_view source) {
    return in_child_process([&] { return assemble(source); });
}

}  // namespace oribi::text
