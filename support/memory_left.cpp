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
    std::string_view controller, mount, limit, usage, swap_limit, swap_usage, active_cache, inactive_cache;
    /// The first version limits memory and swap together, and the second limits swap by itself.
    bool swap_includes_memory;
};

constexpr Hierarchy hierarchies[] = {
    {"::/", "sys/fs/cgroup", "memory.max", "memory.current", "memory.swap.max", "memory.swap.current", "active_file",
     "inactive_file", false},
    {":memory:/", "sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
     "memory.memsw.limit_in_bytes", "memory.memsw.usage_in_bytes", "total_active_file", "total_inactive_file", true},
};

/// The least that the groups seen so far leave of each thing that they limit.
struct GroupRoom {
    std::uint64_t memory = unlimited;
    std::uint64_t swap = unlimited;
    std::uint64_t both = unlimited;
    std::optional<std::uint64_t> swappiness;  ///< It is taken from the innermost group that has one.

    void narrow(const fs::path& group, const Hierarchy& names) {
        const fs::path statistics = group / "memory.stat";
        const std::uint64_t cache = number_in(statistics, names.active_cache).value_or(0) +
                                    number_in(statistics, names.inactive_cache).value_or(0);
        const auto narrow_one = [&](std::uint64_t& left, std::string_view limit, std::string_view usage,
                                    std::uint64_t reclaimable) {
            const std::optional<std::uint64_t> most = number_in(group / limit);
            if (!most) return;
            const std::uint64_t room = *most + reclaimable;
            left = std::min(left, room - std::min(room, number_in(group / usage).value_or(0)));
        };
        narrow_one(memory, names.limit, names.usage, cache);
        if (names.swap_includes_memory)
            narrow_one(both, names.swap_limit, names.swap_usage, cache);
        else
            narrow_one(swap, names.swap_limit, names.swap_usage, 0);
        if (const auto own = number_in(group / "memory.swappiness")) swappiness = own;
    }
};

}  // namespace

std::uint64_t memory_left(const fs::path& root) {
    GroupRoom groups{.swappiness = number_in(root / "proc/sys/vm/swappiness")};
    std::ifstream memberships{root / "proc/self/cgroup"};
    for (std::string line; std::getline(memberships, line);) {
        for (const Hierarchy& names : hierarchies) {
            const std::size_t place = line.find(names.controller);
            if (place == std::string::npos) continue;
            // A container may see only its own group, at the top.
            fs::path group = root / names.mount;
            groups.narrow(group, names);
            for (const fs::path& part : fs::path{line.substr(place + names.controller.size())})
                groups.narrow(group /= part, names);
        }
    }
    const fs::path machine = root / "proc/meminfo";
    const std::uint64_t available = number_in(machine, "MemAvailable:").value_or(unlimited / 1024) * 1024;
    const std::uint64_t swap = std::min(groups.swap, number_in(machine, "SwapFree:").value_or(0) * 1024);
    // With a swappiness of 0 the kernel still swaps when the machine is full, but not when a group is.
    return std::min({available + swap, groups.memory + (groups.swappiness == 0U ? 0 : swap), groups.both});
}

void require_memory(std::uint64_t bytes) {
    constexpr std::uint64_t margin = 64 << 20;
    if (memory_left() < bytes + margin) throw std::bad_alloc{};
}

}  // namespace oribi
