#pragma once

#include <functional>

namespace oribi::antelope::crypto {

/// Long computations call this between short steps. It stops them by throwing.
using Poll = std::function<void()>;

}  // namespace oribi::antelope::crypto
