#include "tools/cli/profile.hpp"

#include "tools/cli/console.hpp"

#include <algorithm>
#include <cstdio>

namespace oribi::cli {
namespace {

constexpr std::size_t most_rows = 20;

/// Adds up the entries by the name that `name_of` gives them, and leaves out those for which it is empty.
void print_table(const char* title, const std::vector<ProfileEntry>& entries,
                 std::string (*name_of)(const ProfileEntry&)) {
    using Milliseconds = std::chrono::duration<double, std::milli>;
    std::map<std::string, std::pair<Milliseconds, std::uint64_t>> sums;
    Milliseconds total{};
    for (const ProfileEntry& entry : entries) {
        total += entry.time;
        if (const std::string name = name_of(entry); !name.empty()) {
            sums[name].first += entry.time;
            sums[name].second += entry.calls;
        }
    }
    if (sums.empty()) return;
    std::vector<std::pair<std::string, std::pair<Milliseconds, std::uint64_t>>> rows{sums.begin(), sums.end()};
    std::ranges::sort(
        rows, [](const auto& a, const auto& b) { return std::tie(b.second, a.first) < std::tie(a.second, b.first); });

    std::fprintf(stderr, "\n%10s %6s %12s  %s\n", "ms", "share", "host calls", title);
    for (const auto& [name, sum] : std::span{rows}.first(std::min(rows.size(), most_rows))) {
        const double share = total.count() > 0 ? 100 * (sum.first / total) : 0;
        std::fprintf(stderr, "%10.2f %5.1f%% %12s  %s\n", sum.first.count(), share,
                     sum.second == 0 ? "" : std::to_string(sum.second).c_str(), escaped(name).c_str());
    }
    if (rows.size() > most_rows) std::fprintf(stderr, "%32s and %zu more\n", "", rows.size() - most_rows);
}

}  // namespace

void add_profile_option(Command& command, bool& wanted) {
    command.flag("--profile", wanted, "List the time by contract, function and host call");
}

ProfileReport::ProfileReport(const Engine& engine, bool wanted) {
    if (wanted) profiler_.emplace(engine);
}

ProfileReport::~ProfileReport() {
    if (!profiler_) return;
    const std::vector<ProfileEntry> entries = profiler_->entries();
    if (entries.empty()) std::fputs("The profile is empty: no sample fell in guest code.\n", stderr);
    print_table("contract", entries, [](const ProfileEntry& entry) { return entry.module; });
    print_table("function", entries, [](const ProfileEntry& entry) {
        return entry.is_import ? "" : (entry.module.empty() ? "" : entry.module + ": ") + entry.function;
    });
    print_table("host call", entries, [](const ProfileEntry& entry) { return entry.is_import ? entry.function : ""; });
}

}  // namespace oribi::cli
