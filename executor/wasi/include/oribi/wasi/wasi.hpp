#pragma once

#include <oribi/imports.hpp>

#include <filesystem>

namespace oribi::wasi {

inline constexpr std::string_view module_name = "wasi_snapshot_preview1";
/// What programs from before preview 1 import.
inline constexpr std::string_view unstable_module_name = "wasi_unstable";

/// Every function of both modules. A run that calls them has a `Process*` as its `RunOptions::context`.
[[nodiscard]] ORIBI_API const Imports& imports();

/// A directory that the guest may read and change, with all that is beneath it.
struct Directory {
    std::filesystem::path host;
    std::string guest;  ///< The guest's name for it.
};

struct ProcessOptions {
    std::vector<std::string> arguments;    ///< The program's name first.
    std::vector<std::string> environment;  ///< Each is `NAME=value`.
    std::vector<Directory> directories;
    /// The host's descriptors for standard input, output and error. They are duplicated, and -1 leaves one closed.
    std::array<int, 3> streams{0, 1, 2};
    std::size_t max_open_files = 512;  ///< The streams and the directories count.
};

struct ProcessState;

/// What a guest sees of the system, and its open files. One run uses it at a time.
class ORIBI_API Process {
public:
    /// Throws `std::system_error`, with its name, if a directory cannot be opened.
    explicit Process(ProcessOptions options);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

private:
    friend class Call;
    std::unique_ptr<ProcessState> state_;
};

}  // namespace oribi::wasi
