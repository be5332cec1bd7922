#pragma once

#include <oribi/engine.hpp>

#include <string>

// Results go to standard output, and everything else to standard error.
namespace oribi::cli {

/// Text from a module, a chain or a file name, made safe for a terminal and kept on one line. Control characters,
/// characters that reorder text, and bytes that are not UTF-8 become `\xNN`.
[[nodiscard]] std::string escaped(std::string_view text);

/// Writes to standard output as is. Throws `std::system_error` if that fails.
void print(std::string_view text);

/// Writes one escaped line to standard error, if `ORIBI_LOG` lets its level through. Any thread may call it.
void log(LogLevel level, std::string_view text);

/// As `log`, but drops an informative line rather than wait for a reader of standard error that may never come.
void log_without_waiting(LogLevel level, std::string_view text);

/// Shows a line on standard error in place of the last such one, until a log line or an empty one removes it.
void show_status(std::string_view line);

// These write to standard error. A trap takes one line, without its backtrace.
void report(const Trap& trap);
void report(std::span<const StackFrame> backtrace);

}  // namespace oribi::cli
