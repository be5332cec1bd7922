#include "tools/cli/progress.hpp"

#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <cstdio>

namespace oribi::cli {

ProgressBar::ProgressBar(std::string label, std::function<double()> progress) {
    if (::isatty(STDERR_FILENO) == 0) return;
    painter_ = std::jthread{[label = std::move(label), progress = std::move(progress)](const std::stop_token& stop) {
        constexpr int width = 30;
        std::mutex mutex;
        std::unique_lock lock{mutex};
        std::condition_variable_any timer;
        bool drawn = false;
        while (!timer.wait_for(lock, stop, std::chrono::milliseconds{200}, [&] { return stop.stop_requested(); })) {
            const double part = std::clamp(progress(), 0.0, 1.0);
            const std::string bar(static_cast<std::size_t>(part * width), '#');
            std::fprintf(stderr, "\r%s [%-*s] %3.0f%%", label.c_str(), width, bar.c_str(), 100 * part);
            drawn = true;
        }
        if (drawn) std::fputs("\r\x1b[K", stderr);
    }};
}

CompileStatus wait_with_progress(const Module& module) {
    const ProgressBar bar{"compiling", [&] { return module.status().progress; }};
    return module.wait();
}

}  // namespace oribi::cli
