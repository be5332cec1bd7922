#include "tools/chain/input_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace oribi::chain {

// Without O_NONBLOCK, opening a pipe would wait for a writer.
InputFile::InputFile(std::filesystem::path path)
    : path_{std::move(path)}, descriptor_{::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)} {
    if (!descriptor_) reject(std::generic_category().message(errno));
    struct stat status{};
    if (::fstat(descriptor_.get(), &status) != 0 || !S_ISREG(status.st_mode)) reject("not a regular file");
    size_ = static_cast<std::uint64_t>(status.st_size);
}

Bytes InputFile::read(std::uint64_t offset, std::span<std::byte> out) const {
    out = out.first(std::min<std::uint64_t>(out.size(), size_ - std::min(offset, size_)));
    for (std::size_t done = 0; done < out.size();) {
        const ssize_t got =
            ::pread(descriptor_.get(), &out[done], out.size() - done, static_cast<off_t>(offset + done));
        if (got < 0 && errno == EINTR) continue;
        if (got < 0) reject(concat("offset ", offset + done, ": ", std::generic_category().message(errno)));
        if (got == 0) reject("the file shrank while it was being read");
        done += static_cast<std::size_t>(got);
    }
    return out;
}

std::string InputFile::text() const {
    std::string content(size_, '\0');
    read(0, std::as_writable_bytes(std::span{content}));
    return content;
}

void InputFile::reject(std::string_view cause) const { throw InputError{concat(path_.string(), ": ", cause)}; }

}  // namespace oribi::chain
