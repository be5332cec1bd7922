#include "tools/cli/files.hpp"

#include "tools/wat/assemble.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <memory>

namespace oribi::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_file_size = std::size_t{1} << 30;

/// The module follows it.
struct CompiledHeader {
    std::uint32_t magic = 0x62726f00;  // "\0orb"
    std::uint32_t version = 1;
    std::uint64_t module_size = 0;
};

struct CloseFile {
    void operator()(std::FILE* file) const noexcept { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

[[noreturn]] void fail(const fs::path& file, int error = errno) {
    throw std::system_error{error, std::generic_category(), file.string()};
}

/// The content is on the disk before a rename can make it visible. A pipe or a device refuses that with EINVAL.
bool write_and_close(File out, Bytes content) {
    return out && std::fwrite(content.data(), 1, content.size(), out.get()) == content.size() &&
           std::fflush(out.get()) == 0 && (::fsync(::fileno(out.get())) == 0 || errno == EINVAL) &&
           std::fclose(out.release()) == 0;
}

std::string_view as_text(Bytes content) {
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    const std::string_view text{reinterpret_cast<const char*>(content.data()), content.size()};
    return text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

/// The binary format starts with a zero, and a text module with a parenthesis or a comment.
bool looks_like_text(std::string_view content) {
    const std::size_t first = content.find_first_not_of(" \t\r\n");
    return first != std::string_view::npos && (content[first] == '(' || content[first] == ';');
}

/// Leaves any other file as it is.
void strip_compiled_header(std::vector<std::byte>& content, const fs::path& file) {
    constexpr CompiledHeader ours;
    CompiledHeader header;
    if (content.size() < sizeof header) return;
    std::memcpy(&header, content.data(), sizeof header);
    if (header.magic != ours.magic) return;
    if (header.version != ours.version)
        throw std::runtime_error{file.string() + ": version " + std::to_string(header.version) +
                                 " of the compiled format needs another release of Oribi"};
    content.erase(content.begin(), content.begin() + sizeof header);
    if (header.module_size != content.size())
        throw std::runtime_error{file.string() + ": its module should have " + std::to_string(header.module_size) +
                                 " bytes, but has " + std::to_string(content.size())};
}

}  // namespace

std::vector<std::byte> read_file(const fs::path& file) {
    const File in{std::fopen(file.c_str(), "rbe")};
    if (!in) fail(file);
    constexpr std::size_t step = 64 * 1024;
    std::vector<std::byte> content;
    while (std::feof(in.get()) == 0) {
        const std::size_t size = content.size();
        content.resize(size + step);
        content.resize(size + std::fread(&content[size], 1, step, in.get()));
        if (std::ferror(in.get()) != 0) fail(file);
        if (content.size() > max_file_size) throw std::runtime_error{file.string() + ": larger than 1 GiB"};
    }
    return content;
}

std::string read_text(const fs::path& file) { return std::string{as_text(read_file(file))}; }

void write_file(const fs::path& file, Bytes content) {
    // Renaming would replace a link, a device or a pipe instead of writing to it.
    std::error_code ignored;
    if (const auto status = fs::symlink_status(file, ignored); exists(status) && !is_regular_file(status)) {
        if (!write_and_close(File{std::fopen(file.c_str(), "wbe")}, content)) fail(file);
        return;
    }
    const fs::path draft = file.string() + "." + std::to_string(::getpid()) + ".tmp";
    if (!write_and_close(File{std::fopen(draft.c_str(), "wbxe")}, content) ||
        std::rename(draft.c_str(), file.c_str()) != 0) {
        const int error = errno;
        fs::remove(draft, ignored);
        fail(file, error);
    }
}

void write_compiled(const fs::path& file, Bytes wasm) {
    const CompiledHeader header{.module_size = wasm.size()};
    std::vector<std::byte> content(sizeof header);
    std::memcpy(content.data(), &header, sizeof header);
    content.insert(content.end(), wasm.begin(), wasm.end());
    write_file(file, content);
}

std::vector<std::byte> read_module(const fs::path& file) {
    std::vector<std::byte> content = read_file(file);
    const std::string_view source = as_text(content);
    if (!looks_like_text(source)) {
        strip_compiled_header(content, file);
        return content;
    }
    try {
        return text::assemble_untrusted(source);
    } catch (const std::invalid_argument& error) {
        throw std::runtime_error{file.string() + ": " + error.what()};
    }
}

}  // namespace oribi::cli
