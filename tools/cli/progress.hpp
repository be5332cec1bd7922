#pragma once

#include <oribi/module.hpp>

#include <functional>
#include <string>
#include <thread>

namespace oribi::cli {

/// Draws a bar on standard error while it lives, if that is a terminal and the work takes long enough to need one.
class ProgressBar {
public:
    struct Reading {
        double part = 0;  ///< From 0 to 1.
        std::string detail;
    };

    /// Another thread calls `read`. With `logged`, it makes a log line every ten seconds where there is no terminal.
    ProgressBar(std::string label, std::function<Reading()> read, bool logged = false);

private:
    std::jthread painter_;
};

/// `Module::wait`, with a bar.
CompileStatus wait_with_progress(const Module& module);

}  // namespace oribi::cli
