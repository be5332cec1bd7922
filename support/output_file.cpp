#include "support/output_file.hpp"

#include <fcntl.h>

namespace oribi {

OutputFile::OutputFile(std::filesystem::path path, std::uint64_t kept)
    : path_{std::move(path)}, file_{std::fopen(path_.c_str(), kept == 0 ? "wbe" : "abe")}, size_{kept} {
    check(file_ && (kept == 0 || ::ftruncate(descriptor(), static_cast<off_t>(kept)) == 0));
}

OutputFile::OutputFile(std::filesystem::path path, Descriptor file)
    : path_{std::move(path)}, file_{::fdopen(file.get(), "wb")} {
    check(file_ != nullptr);
    file.release();
}

OutputFile OutputFile::standard_output() {
    return {"standard output", Descriptor{::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)}};
}

void OutputFile::append(const void* data, std::size_t size) {
    check(size == 0 || std::fwrite(data, 1, size, file_.get()) == size);
    size_ += size;
}

void OutputFile::overwrite(std::uint64_t offset, std::span<const std::byte> bytes) {
    flush();
    check(::pwrite(descriptor(), bytes.data(), bytes.size(), static_cast<off_t>(offset)) == std::ssize(bytes));
}

void OutputFile::flush() { check(std::fflush(file_.get()) == 0); }

void OutputFile::sync() {
    flush();
    // A pipe or a device has no disk.
    check(::fsync(descriptor()) == 0 || errno == EINVAL);
}

void OutputFile::check(bool succeeded) const {
    if (!succeeded) throw std::system_error{errno, std::generic_category(), path_.string()};
}

}  // namespace oribi
