#include "tools/wat/assemble.hpp"

#include <wabt/binary-writer.h>
#include <wabt/ir.h>
#include <wabt/stream.h>
#include <wabt/wast-lexer.h>
#include <wabt/wast-parser.h>

#include <span>
#include <stdexcept>

namespace oribi::text {

std::vector<std::byte> assemble(std::string_view source) {
    wabt::Errors errors;
    const auto lexer = wabt::WastLexer::CreateBufferLexer("", source.data(), source.size(), &errors);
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
    const wabt::Error& first = errors.front();
    throw std::invalid_argument{"line " + std::to_string(first.loc.line) + ", column " +
                                std::to_string(first.loc.first_column) + ": " + first.message};
}

}  // namespace oribi::text
