#pragma once

#include <sys/types.h>

namespace oribi::core {

/// Installs the handlers, once for the process. They pass on whatever is not theirs to those that were there before.
void install_signal_handlers();

/// Makes the calling thread able to take those signals, the first time, and returns its id.
[[nodiscard]] pid_t prepare_thread();

/// Makes a thread look at the deadlines and interruptions of its runs. A needless signal does no harm.
/// Async-signal-safe.
void send_stop_signal(pid_t thread) noexcept;

}  // namespace oribi::core
