#include "tools/replay/output_file.hpp"

#include <cstdio>

namespace oribi::replay {

OutputFile::OutputFile(std::filesystem::path path) : path_{std::move(path)}, file_{std::fopen(path_.c_str(), "wbe")} {
    check(file_ != nullptr);
}

void OutputFile::append(const void* data, std::size_t size) { check(std::fwrite(data, 1, size, file_.get()) == size); }

void OutputFile::flush() { check(std::fflush(file_.get()) == 0); }

void OutputFile::check(bool succeeded) const {
    if (!succeeded) throw std::system_error{errno, std::generic_category(), path_.string()};
}

// Whoever cares about the outcome has flushed.
void OutputFile::Close::operator()(std::FILE* file) const noexcept { (void)std::fclose(file); }

}  // namespace oribi::replay
