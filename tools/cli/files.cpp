#include "tools/cli/files.hpp"

#include "compiler/wasm/dialect.hpp"
#include "support/descriptor.hpp"
#include "support/draft_file.hpp"
#include "tools/wat/assemble.hpp"

#include <fcntl.h>
#include <sys/stat.h>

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

/// A duplicate, so that closing it leaves the guest its stream. Null, with `errno` set, on failure.
FileHandle open_standard_input() {
    Descriptor copy{::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)};
    FileHandle file{copy ? ::fdopen(copy.get(), "rb") : nullptr};
    if (file) std::ignore = copy.release();
    return file;
}

/// A file or a pipe that is read into memory.
class Input {
public:
    explicit Input(fs::path path, bool standard = false)
        : path_{std::move(path)},
          file_{standard ? open_standard_input() : FileHandle{std::fopen(path_.c_str(), "rbe")}} {
        struct stat status{};
        if (!file_ || ::fstat(::fileno(file_.get()), &status) != 0) fail();
        if (S_ISREG(status.st_mode)) known_size_ = static_cast<std::uint64_t>(status.st_size);
    }

    /// Adds at most `count` bytes to `content`, and fewer only at the end.
    void read(std::size_t count) {
        const std::size_t size = content.size();
        content.resize(size + count);
        content.resize(size + std::fread(&content[size], 1, count, file_.get()));
        if (std::ferror(file_.get()) != 0) fail();
    }

    /// False if the whole is larger than `limit`. Only a pipe must be read to learn that.
    [[nodiscard]] bool read_rest(std::uint64_t limit) {
        constexpr std::size_t step = 64 * 1024;
        if (known_size_ > limit) return false;
        content.reserve(known_size_ + step);
        while (std::feof(file_.get()) == 0 && content.size() <= limit) read(step);
        return content.size() <= limit;
    }

    [[noreturn]] void refuse_above(std::uint64_t limit, std::string_view what = "") const {
        const bool in_gib = limit % (1 << 30) == 0;
        throw std::runtime_error{
            path_.string() + ": " + std::string{what} + "larger than the limit of " +
            (in_gib ? std::to_string(limit >> 30) + " GiB" : std::to_string(limit >> 20) + " MiB")};
    }

    std::vector<std::byte> content;

private:
    [[noreturn]] void fail() const { throw std::system_error{errno, std::generic_category(), path_.string()}; }

    fs::path path_;
    FileHandle file_;
    std::uint64_t known_size_ = 0;
};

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

std::vector<std::byte> read_file(const fs::path& file, std::uint64_t limit) {
    Input in{file};
    if (!in.read_rest(limit)) in.refuse_above(limit);
    return std::move(in.content);
}

std::string read_text(const fs::path& file, std::uint64_t limit) {
    return std::string{as_text(read_file(file, limit))};
}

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
    Input in{file, is_standard_input(file)};
    in.read(1);
    const bool binary = !in.content.empty() && in.content.front() == std::byte{0};
    const std::uint64_t limit = std::min(max_file_size, binary ? wasm::Dialect{rules}.module_bytes : max_file_size);
    in.read(sizeof(CompiledHeader));
    if (!in.read_rest(limit + (is_compiled(in.content) ? sizeof(CompiledHeader) : 0)))
        in.refuse_above(limit, "the module is ");

    std::vector<std::byte> content = std::move(in.content);
    const std::string_view source = as_text(content);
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
