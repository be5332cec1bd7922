#include "tools/cli/progress.hpp"

#include "tools/cli/console.hpp"

#include <spdlog/fmt/fmt.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>

namespace oribi::cli {

ProgressBar::ProgressBar(std::string label, std::function<Reading()> read, bool logged) {
    const bool terminal = ::isatty(STDERR_FILENO) != 0;
    if (!terminal && !logged) return;
    painter_ = std::jthread{[terminal, label = std::move(label), read = std::move(read)](const std::stop_token& stop) {
        constexpr int width = 20;
        const std::chrono::milliseconds interval{terminal ? 200 : 10'000};
        std::mutex mutex;
        std::unique_lock lock{mutex};
        std::condition_variable_any timer;
        while (!timer.wait_for(lock, stop, interval, [] { return false; }) && !stop.stop_requested()) {
            const Reading reading = read();
            const double part = std::clamp(reading.part, 0.0, 1.0);
            const std::string bar(static_cast<std::size_t>(part * width), '#');
            if (terminal)
                show_status(fmt::format("{} [{:{}}] {:3.0f}% {}", label, bar, width, 100 * part, reading.detail));
            else
                log(LogLevel::info, fmt::format("{} {:.0f}% {}", label, 100 * part, reading.detail));
        }
        show_status({});
    }};
}

CompileStatus wait_with_progress(const Module& module) {
    const ProgressBar bar{"compiling", [&] { return ProgressBar::Reading{module.status().progress}; }};
    return module.wait();
}

}  // namespace oribi::cli
