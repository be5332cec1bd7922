#include "tools/replay/output_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <random>

namespace oribi::replay {

OutputFile::OutputFile(std::filesystem::path path, std::uint64_t kept)
    : path_{std::move(path)}, file_{std::fopen(path_.c_str(), kept == 0 ? "wbe" : "abe")}, size_{kept} {
    check(file_ && (kept == 0 || ::ftruncate(::fileno(file_.get()), static_cast<off_t>(kept)) == 0));
}

void OutputFile::append(const void* data, std::size_t size) {
    check(std::fwrite(data, 1, size, file_.get()) == size);
    size_ += size;
}

void OutputFile::overwrite(std::uint64_t offset, Bytes bytes) {
    flush();
    check(::pwrite(::fileno(file_.get()), bytes.data(), bytes.size(), static_cast<off_t>(offset)) == std::ssize(bytes));
}

void OutputFile::flush() { check(std::fflush(file_.get()) == 0); }

void OutputFile::sync() {
    flush();
    // A pipe or a device has no disk.
    check(::fsync(::fileno(file_.get())) == 0 || errno == EINVAL);
}

void OutputFile::check(bool succeeded) const {
    if (!succeeded) throw std::system_error{errno, std::generic_category(), path_.string()};
}

// Machines that share a folder may share a process id too.
DraftFile::DraftFile(const std::filesystem::path& place)
    : OutputFile{place.string().append(".").append(std::to_string(std::random_device{}())).append(suffix)} {}

DraftFile::~DraftFile() {
    std::error_code gone;
    std::filesystem::remove(path(), gone);
}

void DraftFile::commit(const std::filesystem::path& name) {
    sync();
    const auto check = [&](bool succeeded) {
        if (!succeeded) throw std::system_error{errno, std::generic_category(), name.string()};
    };
    check(std::rename(path().c_str(), name.c_str()) == 0);
    // The caller may now remove what this file replaces, so the name must be on the disk too.
    const FileHandle folder{std::fopen(absolute(name).parent_path().c_str(), "re")};
    check(folder ? ::fsync(::fileno(folder.get())) == 0 || errno == EINVAL : errno == EACCES);
}

}  // namespace oribi::replay
