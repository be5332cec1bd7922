#pragma once

#include <cstdint>

namespace oribi::wasi {

namespace right {

// In WASI's order, from bit 0.
inline constexpr std::uint64_t datasync = 1 << 0, read = 1 << 1, seek = 1 << 2, set_flags = 1 << 3, sync = 1 << 4,
                               tell = 1 << 5, write = 1 << 6, advise = 1 << 7, allocate = 1 << 8,
                               create_directory = 1 << 9, create_file = 1 << 10, link_source = 1 << 11,
                               link_target = 1 << 12, open = 1 << 13, readdir = 1 << 14, readlink = 1 << 15,
                               rename_source = 1 << 16, rename_target = 1 << 17, path_status = 1 << 18,
                               path_set_size = 1 << 19, path_set_times = 1 << 20, status = 1 << 21, set_size = 1 << 22,
                               set_times = 1 << 23, symlink = 1 << 24, remove_directory = 1 << 25, unlink = 1 << 26,
                               poll = 1 << 27, shutdown = 1 << 28, accept = 1 << 29;

inline constexpr std::uint64_t all = (accept << 1) - 1;
inline constexpr std::uint64_t on_any = datasync | set_flags | sync | status | set_times;
inline constexpr std::uint64_t on_files = on_any | read | seek | tell | write | advise | allocate | set_size | poll;
inline constexpr std::uint64_t on_directories = on_any | (all & ~(on_files | shutdown | accept));

}  // namespace right

struct Rights {
    std::uint64_t base = right::all;        ///< For calls on the descriptor itself.
    std::uint64_t inheriting = right::all;  ///< For the descriptors that are opened through it.

    /// Without those that mean nothing for the kind of file.
    [[nodiscard]] constexpr Rights applicable(bool directory) const noexcept {
        return directory ? Rights{base & right::on_directories, inheriting & right::all}
                         : Rights{base & right::on_files, 0};
    }

    [[nodiscard]] constexpr bool include(const Rights& other) const noexcept {
        return (other.base & ~base) == 0 && (other.inheriting & ~inheriting) == 0;
    }
};

}  // namespace oribi::wasi
