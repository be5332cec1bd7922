#include "tools/cli/profile.hpp"

#include "tools/cli/console.hpp"

#include <algorithm>
#include <cstdio>

namespace oribi::cli {
namespace {

constexpr std::size_t most_rows = 20;

struct ProfileSum {
    std::chrono::duration<double, std::milli> time{};
    std::uint64_t fuel = 0;
    std::uint64_t calls = 0;

    friend auto operator<=>(const ProfileSum&, const ProfileSum&) = default;
};

/// Adds up the entries by the name that `name_of` gives them, and leaves out those for which it is empty.
void print_table(const char* title, const std::vector<ProfileEntry>& entries,
                 std::string (*name_of)(const ProfileEntry&)) {
    std::map<std::string, ProfileSum> sums;
    ProfileSum total;
    for (const ProfileEntry& entry : entries) {
        total.time += entry.time;
        total.fuel += entry.fuel;
        if (const std::string name = name_of(entry); !name.empty()) {
            ProfileSum& sum = sums[name];
            sum = {sum.time + entry.time, sum.fuel + entry.fuel, sum.calls + entry.calls};
        }
    }
    if (sums.empty()) return;
    std::vector<std::pair<std::string, ProfileSum>> rows{sums.begin(), sums.end()};
    std::ranges::sort(
        rows, [](const auto& a, const auto& b) { return std::tie(b.second, a.first) < std::tie(a.second, b.first); });

    const int fuel_width = total.fuel != 0 ? 15 : 0;
    const auto count = [](std::uint64_t number) { return number == 0 ? "" : std::to_string(number); };
    std::fprintf(stderr, "\n%10s %6s %12s%*s  %s\n", "ms", "share", "host calls", fuel_width,
                 total.fuel != 0 ? "fuel" : "", title);
    for (const auto& [name, sum] : std::span{rows}.first(std::min(rows.size(), most_rows))) {
        const double share = total.time.count() > 0 ? 100 * (sum.time / total.time) : 0;
        std::fprintf(stderr, "%10.2f %5.1f%% %12s%*s  %s\n", sum.time.count(), share, count(sum.calls).c_str(),
                     fuel_width, count(sum.fuel).c_str(), escaped(name).c_str());
    }
    if (rows.size() > most_rows)
        std::fprintf(stderr, "%*s and %zu more\n", 32 + fuel_width, "", rows.size() - most_rows);
}

}  // namespace

void add_profile_option(Command& command, bool& wanted) {
    command.flag("--profile", wanted, "List the time and any fuel by contract, function and host call");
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
