#include "support/input_file.hpp"

#include "support/text.hpp"

#include <fcntl.h>
#include <sys/stat.h>

namespace oribi {

InputFile::InputFile(std::filesystem::path path, const auto& open)
    : path_{std::move(path)}, descriptor_{open(path_.c_str())} {
    struct stat status{};
    if (!descriptor_ || ::fstat(descriptor_.get(), &status) != 0) reject(std::generic_category().message(errno));
    is_regular_ = S_ISREG(status.st_mode);
    if (is_regular_) size_ = static_cast<std::uint64_t>(status.st_size);
}

// Without O_NONBLOCK, opening a pipe would wait for a writer.
InputFile::InputFile(std::filesystem::path path)
    : InputFile{std::move(path), [](const char* name) { return ::open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK); }} {
    if (!is_regular_) reject("not a regular file");
}

InputFile InputFile::or_pipe(std::filesystem::path path) {
    return {std::move(path), [](const char* name) { return ::open(name, O_RDONLY | O_CLOEXEC); }};
}

// The descriptor is a duplicate, so that closing it leaves a guest its stream.
InputFile InputFile::standard_input(std::filesystem::path name) {
    return {std::move(name), [](const char* /*name*/) { return ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3); }};
}

std::span<const std::byte> InputFile::read(std::uint64_t offset, std::span<std::byte> out) const {
    out = out.first(std::min<std::uint64_t>(out.size(), size_ - std::min(offset, size_)));
    for (std::size_t done = 0; done < out.size();) {
        const ssize_t got = TEMP_FAILURE_RETRY(
            ::pread(descriptor_.get(), &out[done], out.size() - done, static_cast<off_t>(offset + done)));
        if (got < 0) reject("offset " + std::to_string(offset + done) + ": " + std::generic_category().message(errno));
        if (got == 0) reject("the file shrank while it was being read");
        done += static_cast<std::size_t>(got);
    }
    return out;
}

std::span<const std::byte> InputFile::read_next(std::span<std::byte> out) {
    std::size_t done = 0;
    for (ssize_t got = 1; got != 0 && done < out.size(); done += static_cast<std::size_t>(got)) {
        got = TEMP_FAILURE_RETRY(::read(descriptor_.get(), &out[done], out.size() - done));
        if (got < 0) reject(std::generic_category().message(errno));
    }
    return out.first(done);
}

void InputFile::read_rest(std::vector<std::byte>& content, std::uint64_t limit, std::string_view what) {
    constexpr std::size_t step = 64 * 1024;
    if (size_ <= limit) content.reserve(size_ + step);
    while (std::max(size_, content.size()) <= limit) {
        const std::size_t held = content.size();
        content.resize(held + step);
        content.resize(held + read_next(std::span{content}.subspan(held)).size());
        if (content.size() < held + step && content.size() <= limit) return;
    }
    const bool in_gib = limit >= std::uint64_t{1} << 30;
    reject(std::string{what} + "larger than the limit of " +
           (in_gib ? std::to_string(limit >> 30) + " GiB" : std::to_string(limit >> 20) + " MiB"));
}

void InputFile::reject(std::string_view cause) const { throw InputError{path_.string() + ": " + std::string{cause}}; }

std::vector<std::byte> read_file(const std::filesystem::path& file, std::uint64_t limit) {
    std::vector<std::byte> content;
    InputFile::or_pipe(file).read_rest(content, limit);
    return content;
}

std::string read_text(const std::filesystem::path& file, std::uint64_t limit) {
    return std::string{without_byte_order_mark(text_in(read_file(file, limit)))};
}

}  // namespace oribi
