#include "support/read_write_file.hpp"

#include <fcntl.h>

namespace oribi {

ReadWriteFile::ReadWriteFile(std::filesystem::path path)
    : path_{std::move(path)}, file_{::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)} {
    check(static_cast<bool>(file_));
}

void ReadWriteFile::read(std::uint64_t offset, std::span<std::byte> out) const {
    for (ssize_t got = 0; !out.empty(); out = out.subspan(got), offset += got) {
        got = TEMP_FAILURE_RETRY(::pread(file_.get(), out.data(), out.size(), static_cast<off_t>(offset)));
        if (got == 0) errno = ENODATA;
        check(got > 0);
    }
}

void ReadWriteFile::write(std::uint64_t offset, std::span<const std::byte> bytes) {
    for (ssize_t put = 0; !bytes.empty(); bytes = bytes.subspan(put), offset += put) {
        put = TEMP_FAILURE_RETRY(::pwrite(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset)));
        check(put > 0);
    }
}

void ReadWriteFile::resize(std::uint64_t size) { check(::ftruncate(file_.get(), static_cast<off_t>(size)) == 0); }

void ReadWriteFile::sync() const { check(::fdatasync(file_.get()) == 0); }

void ReadWriteFile::check(bool succeeded) const {
    if (!succeeded) throw std::system_error{errno, std::generic_category(), path_.string()};
}

}  // namespace oribi
