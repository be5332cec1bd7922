#pragma once

namespace oribi::service {

/// From here on the process can compute, allocate, and use its socket and its output. Any other system call fails, so
/// it can open no file or socket, start no program, and make no memory executable. Throws `std::system_error`.
void enter_sandbox();

}  // namespace oribi::service
