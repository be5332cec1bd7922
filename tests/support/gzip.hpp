#pragma once

#include <zlib.h>

#include <array>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>

namespace oribi::test {

/// The text of a gzip file.
[[nodiscard]] inline std::string read_gzip(const std::filesystem::path& path) {
    const std::unique_ptr<gzFile_s, decltype(&gzclose)> file{gzopen(path.c_str(), "rb"), gzclose};
    std::string text;
    std::array<char, 1 << 16> chunk{};
    while (const int size = gzread(file.get(), chunk.data(), chunk.size())) {
        if (size < 0) throw std::runtime_error{"cannot read " + path.string()};
        text.append(chunk.data(), size);
    }
    return text;
}

}  // namespace oribi::test
