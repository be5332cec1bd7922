#include "executor/core/profiler/profile.hpp"

#include "executor/core/api/engine_state.hpp"
#include "executor/core/run/run.hpp"
#include "support/descriptor.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <charconv>
#include <tuple>

namespace oribi {
namespace core {
namespace {

constexpr std::chrono::microseconds sample_interval{250};

std::string name_of(const wasm::Module& module, std::uint32_t function) {
    const std::string_view name = module.functions.at(function).name;
    return name.empty() ? '#' + std::to_string(function) : std::string{name};
}

std::string hex(std::uint64_t value) {
    std::array<char, 16> digits{};
    return {digits.data(), std::to_chars(digits.begin(), digits.end(), value, 16).ptr};
}

}  // namespace

ModuleProfile::ModuleProfile(const wasm::Module& module)
    : functions_(module.functions.size() + 1), imports_{module.imported_functions} {
    for (std::uint32_t index = 0; index < functions_.size(); ++index) {
        functions_[index].name = index < module.functions.size() ? name_of(module, index) : "(bulk instructions)";
        functions_[index].index = index;
    }
}

void ModuleProfile::watch(std::span<layout::Import> imports) {
    const auto call = [](void* state, Caller& caller, Slot* cells) noexcept {
        Counters& function = *static_cast<Counters*>(state);
        function.calls.fetch_add(1, std::memory_order_relaxed);
        const interpreter::Running running{Run::of(caller).supervisor(), function.index};
        function.host.call(function.host.state, caller, cells);
    };
    for (std::size_t index = 0; index < imports.size(); ++index)
        if (imports[index].call != nullptr)
            functions_[index].host = std::exchange(imports[index], {call, &functions_[index]});
}

void ModuleProfile::take_fuel(std::span<std::uint64_t> counters) noexcept {
    for (std::size_t index = 0; index < counters.size(); ++index)
        if (counters[index] != 0) functions_[index].fuel += std::exchange(counters[index], 0);
}

void ModuleProfile::set_label(std::string_view label) {
    const std::lock_guard lock{mutex_};
    label_ = label;
}

void ModuleProfile::append_entries(std::vector<ProfileEntry>& entries) const {
    const std::lock_guard lock{mutex_};
    for (const Counters& function : functions_)
        if (function.calls != 0 || function.nanoseconds != 0 || function.fuel != 0)
            entries.push_back({label_, function.name, function.index < imports_, function.calls,
                               std::chrono::nanoseconds{function.nanoseconds}, function.fuel});
}

std::shared_ptr<ModuleProfile> ProfileBook::add(const wasm::Module& module) {
    auto profile = std::make_shared<ModuleProfile>(module);
    const std::lock_guard lock{mutex_};
    return modules_.emplace_back(std::move(profile));
}

std::vector<ProfileEntry> ProfileBook::entries() const {
    std::vector<ProfileEntry> all, sums;
    {
        const std::lock_guard lock{mutex_};
        for (const auto& module : modules_) module->append_entries(all);
    }
    const auto key = [](const ProfileEntry& entry) { return std::tie(entry.module, entry.function, entry.is_import); };
    std::ranges::sort(all, {}, key);
    for (ProfileEntry& entry : all) {
        if (sums.empty() || key(sums.back()) != key(entry)) {
            sums.push_back(std::move(entry));
        } else {
            sums.back().calls += entry.calls;
            sums.back().time += entry.time;
            sums.back().fuel += entry.fuel;
        }
    }
    std::ranges::sort(sums, std::greater{},
                      [](const ProfileEntry& entry) { return std::pair{entry.time, entry.calls}; });
    return sums;
}

bool write_perf_map(const wasm::Module& module, std::span<const service::Image::Symbol> symbols, const void* base) {
    if (::secure_getenv("ORIBI_PERF_MAP") == nullptr) return true;
    std::string lines;
    for (const service::Image::Symbol& symbol : symbols) {
        const bool is_function =
            symbol.kind != service::Image::SymbolKind::entry && symbol.index != service::Image::no_function;
        std::string name = is_function ? name_of(module, symbol.index) : "(glue)";
        std::ranges::replace_if(name, [](char c) { return c < ' ' || c > '~'; }, '?');
        lines += hex(reinterpret_cast<std::uintptr_t>(base) + symbol.offset) + ' ' + hex(symbol.size) +
                 " wasm::" + name + '\n';
    }
    // `perf` dictates this path. Other users can write to its directory, so a file that is already there may be theirs.
    const std::string path = "/tmp/perf-" + std::to_string(::getpid()) + ".map";
    const Descriptor file{
        ::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, S_IRUSR | S_IWUSR)};
    struct stat status{};
    return file && ::fstat(file.get(), &status) == 0 && status.st_uid == ::geteuid() && status.st_nlink == 1 &&
           ::write(file.get(), lines.data(), lines.size()) == static_cast<ssize_t>(lines.size());
}

}  // namespace core

Profiler::Profiler(const Engine& engine)
    : engine_{core::Access::state(engine)}, book_{std::make_shared<core::ProfileBook>()} {
    if (!engine_->start_profile(book_)) throw std::invalid_argument{"the engine has a profiler already"};
    engine_->watchdog().sample_every(core::sample_interval);
}

Profiler::~Profiler() { engine_->watchdog().sample_every({}); }

std::vector<ProfileEntry> Profiler::entries() const { return book_->entries(); }

void label_for_profile(const Module& module, std::string_view label) {
    if (core::ModuleProfile* const profile = core::Access::module(module)->profile()) profile->set_label(label);
}

}  // namespace oribi
