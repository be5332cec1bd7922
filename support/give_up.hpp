#pragma once

#include <functional>

namespace oribi {

/// Long work asks this between its steps, and stops early if it says so.
using GiveUp = std::function<bool()>;

}  // namespace oribi
