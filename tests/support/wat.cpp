#include "tests/support/wat.hpp"

#include <wabt/binary-writer.h>
#include <wabt/error-formatter.h>
#include <wabt/ir.h>
#include <wabt/stream.h>
#include <wabt/wast-lexer.h>
#include <wabt/wast-parser.h>

#include <span>
#include <stdexcept>

namespace oribi::test {

std::vector<std::byte> wat(std::string_view text) {
    wabt::Errors errors;
    const auto lexer = wabt::WastLexer::CreateBufferLexer("test.wat", text.data(), text.size(), &errors);
    wabt::WastParseOptions options{wabt::Features{}};
    std::unique_ptr<wabt::Module> module;
    wabt::MemoryStream out;
    wabt::WriteBinaryOptions write;
    write.write_debug_names = true;
    if (Failed(wabt::ParseWatModule(lexer.get(), &module, &errors, &options)) ||
        Failed(wabt::WriteBinaryModule(&out, module.get(), write)))
        throw std::invalid_argument{wabt::FormatErrorsToString(errors, wabt::Location::Type::Text)};
    const auto bytes = std::as_bytes(std::span{out.output_buffer().data});
    return {bytes.begin(), bytes.end()};
}

}  // namespace oribi::test
