#pragma once

#include <sys/types.h>

namespace oribi::core {

/// Installs the handlers, once for the process. They pass every signal that is not Oribi's to the handlers that were
/// there before.
void install_signal_handlers();

/// Returns the calling thread's id. A thread's first call also makes it able to take those signals.
[[nodiscard]] pid_t prepare_thread();

/// Makes a thread look at the deadlines and interruptions of its runs. A needless signal does no harm.
/// Async-signal-safe.
void send_stop_signal(pid_t thread) noexcept;

}  // namespace oribi::core
