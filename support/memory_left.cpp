#include "support/memory_left.hpp"

#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

namespace oribi {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t unlimited = std::numeric_limits<std::int64_t>::max();

/// The number that follows the word `key` in a file, or that it starts with.
std::optional<std::uint64_t> number_in(const fs::path& file, std::string_view key = {}) {
    std::ifstream in{file};
    for (std::string word; word != key && in >> word;) {
    }
    std::uint64_t number = 0;
    return in >> number ? std::optional{number} : std::nullopt;
}

/// What the two versions of control groups call things.
struct Hierarchy {
    std::string_view controller, mount, limit, usage, active_cache, inactive_cache;
};

constexpr Hierarchy hierarchies[] = {
    {"::/", "sys/fs/cgroup", "memory.max", "memory.current", "active_file", "inactive_file"},
    {":memory:/", "sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_active_file",
     "total_inactive_file"},
};

std::uint64_t left_in_group(const fs::path& group, const Hierarchy& names) {
    const std::optional<std::uint64_t> limit = number_in(group / names.limit);
    if (!limit) return unlimited;
    const fs::path statistics = group / "memory.stat";
    const std::uint64_t room = *limit + number_in(statistics, names.active_cache).value_or(0) +
                               number_in(statistics, names.inactive_cache).value_or(0);
    return room - std::min(room, number_in(group / names.usage).value_or(0));
}

}  // namespace

std::uint64_t memory_left(const fs::path& root) {
    const fs::path machine = root / "proc/meminfo";
    std::uint64_t left = number_in(machine, "MemAvailable:").value_or(unlimited / 1024) * 1024;
    std::ifstream memberships{root / "proc/self/cgroup"};
    for (std::string line; std::getline(memberships, line);) {
        for (const Hierarchy& names : hierarchies) {
            const std::size_t place = line.find(names.controller);
            if (place == std::string::npos) continue;
            // A container may see only its own group, at the top.
            fs::path group = root / names.mount;
            left = std::min(left, left_in_group(group, names));
            for (const fs::path& part : fs::path{line.substr(place + names.controller.size())})
                left = std::min(left, left_in_group(group /= part, names));
        }
    }
    return left + number_in(machine, "SwapFree:").value_or(0) * 1024;
}

void require_memory(std::uint64_t bytes) {
    constexpr std::uint64_t margin = 64 << 20;
    if (memory_left() < bytes + margin) throw std::bad_alloc{};
}

}  // namespace oribi
