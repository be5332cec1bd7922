#pragma once

// Whether another process is using a file, as far as the system tells. Neither changes anything, and both are false for
// a file that does not exist.

#include <filesystem>

namespace oribi {

/// Some process, which may be this one, has it open for writing. Only the file's owner and root are told, and only on a
/// local disk.
[[nodiscard]] bool is_being_written(const std::filesystem::path& file);

/// Another process holds a POSIX lock on it.
[[nodiscard]] bool is_locked(const std::filesystem::path& file);

}  // namespace oribi
