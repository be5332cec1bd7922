#include "tools/cli/files.hpp"

#include "compiler/wasm/dialect.hpp"
#include "support/draft_file.hpp"
#include "support/text.hpp"
#include "tools/wat/assemble.hpp"

#include <cstring>

namespace oribi::cli {
namespace {

namespace fs = std::filesystem;

/// The module follows it.
struct CompiledHeader {
    std::uint32_t magic = 0x62726f00;  // "\0orb"
    std::uint32_t version = 1;
    std::uint64_t module_size = 0;
};

/// The binary format starts with a zero, and a text module with a parenthesis or a comment.
bool looks_like_text(std::string_view content) {
    const std::size_t first = content.find_first_not_of(" \t\r\n");
    return first != std::string_view::npos && (content[first] == '(' || content[first] == ';');
}

bool is_compiled(Bytes content) {
    constexpr CompiledHeader ours;
    return content.size() >= sizeof ours && std::memcmp(content.data(), &ours.magic, sizeof ours.magic) == 0;
}

void strip_compiled_header(std::vector<std::byte>& content, const fs::path& file) {
    CompiledHeader header;
    std::memcpy(&header, content.data(), sizeof header);
    if (header.version != CompiledHeader{}.version)
        throw std::runtime_error{file.string() + ": version " + std::to_string(header.version) +
                                 " of the compiled format needs another release of Oribi"};
    content.erase(content.begin(), content.begin() + sizeof header);
    if (header.module_size != content.size())
        throw std::runtime_error{file.string() + ": its module should have " + std::to_string(header.module_size) +
                                 " bytes, but has " + std::to_string(content.size())};
}

}  // namespace

void write_file(const fs::path& file, Bytes content) {
    // Renaming would replace a link, a device or a pipe instead of writing to it.
    std::error_code ignored;
    if (const auto status = fs::symlink_status(file, ignored); exists(status) && !is_regular_file(status)) {
        OutputFile out{file};
        out.append(content);
        return out.sync();
    }
    DraftFile draft{file};
    draft.append(content);
    draft.commit();
}

void write_compiled(const fs::path& file, Bytes wasm) {
    const CompiledHeader header{.module_size = wasm.size()};
    std::vector<std::byte> content(sizeof header);
    std::memcpy(content.data(), &header, sizeof header);
    content.insert(content.end(), wasm.begin(), wasm.end());
    write_file(file, content);
}

std::vector<std::byte> read_module(const fs::path& file, Rules rules) {
    InputFile in = is_standard_input(file) ? InputFile::standard_input(file) : InputFile::or_pipe(file);
    std::vector<std::byte> content(sizeof(CompiledHeader));
    content.resize(in.read_next(content).size());
    const bool binary = !content.empty() && content.front() == std::byte{0};
    const std::uint64_t limit = std::min(max_file_size, binary ? wasm::Dialect{rules}.module_bytes : max_file_size);
    in.read_rest(content, limit + (is_compiled(content) ? sizeof(CompiledHeader) : 0), "the module is ");

    const std::string_view source = without_byte_order_mark(text_in(content));
    if (!looks_like_text(source)) {
        if (is_compiled(content)) strip_compiled_header(content, file);
        return content;
    }
    try {
        return text::assemble_untrusted(source);
    } catch (const std::invalid_argument& error) {
        throw std::runtime_error{file.string() + ": " + error.what()};
    }
}

}  // namespace oribi::cli
