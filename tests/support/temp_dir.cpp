#include "tests/support/temp_dir.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace oribi::test {

TempDir::TempDir() {
    std::string name = std::filesystem::temp_directory_path() / "oribi-test-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) throw std::system_error{errno, std::generic_category(), name};
    path_ = name;
}

TempDir::~TempDir() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::string TempDir::write(std::string_view name, std::string_view content) {
    std::string file = path_ / name;
    if (!(std::ofstream{file, std::ios::binary} << content << std::flush))
        throw std::runtime_error{"cannot write " + file};
    return file;
}

std::string TempDir::write(std::string_view name, std::span<const std::byte> content) {
    return write(name, std::string_view{reinterpret_cast<const char*>(content.data()), content.size()});
}

}  // namespace oribi::test
