#include "tests/support/temp_dir.hpp"

#include <fstream>

namespace oribi::test {

std::string TempDir::write(std::string_view name, std::string_view content) {
    std::string file = path() / name;
    if (!(std::ofstream{file, std::ios::binary} << content << std::flush))
        throw std::runtime_error{"cannot write " + file};
    return file;
}

std::string TempDir::write(std::string_view name, std::span<const std::byte> content) {
    return write(name, std::string_view{reinterpret_cast<const char*>(content.data()), content.size()});
}

}  // namespace oribi::test
