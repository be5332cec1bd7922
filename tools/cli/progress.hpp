#pragma once

#include <oribi/module.hpp>

#include <functional>
#include <string>
#include <thread>

namespace oribi::cli {

/// Draws a bar on standard error while it lives, if that is a terminal and the work takes long enough to need one.
class ProgressBar {
public:
    /// Another thread calls `progress`, which goes from 0 to 1.
    ProgressBar(std::string label, std::function<double()> progress);

private:
    std::jthread painter_;
};

/// `Module::wait`, with a bar.
CompileStatus wait_with_progress(const Module& module);

}  // namespace oribi::cli
