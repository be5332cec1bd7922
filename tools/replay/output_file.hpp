#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

namespace oribi::replay {

/// A file that is written from start to end. It throws `std::system_error` with its name.
class OutputFile {
public:
    explicit OutputFile(std::filesystem::path path);

    /// Makes it a sink for `pack`.
    void append(const void* data, std::size_t size);
    void append(std::string_view text) { append(text.data(), text.size()); }
    void flush();

private:
    struct Close {
        void operator()(std::FILE* file) const noexcept;
    };

    void check(bool succeeded) const;

    std::filesystem::path path_;
    std::unique_ptr<std::FILE, Close> file_;
};

}  // namespace oribi::replay
