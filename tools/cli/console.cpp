#include "tools/cli/console.hpp"

#include <boost/nowide/utf/utf.hpp>

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

namespace oribi::cli {
namespace {

bool is_harmless(char32_t c) {
    const bool control = c < 0x20 || (c >= 0x7f && c < 0xa0);
    const bool breaks_or_reorders = (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
    return !control && !breaks_or_reorders;
}

/// The length of the harmless UTF-8 character that starts `text`, or 0.
std::size_t harmless_prefix(std::string_view text) {
    namespace utf = boost::nowide::utf;
    auto next = text.begin();
    const utf::code_point c = utf::utf_traits<char>::decode(next, text.end());
    return utf::is_valid_codepoint(c) && is_harmless(c) ? next - text.begin() : 0;
}

spdlog::logger make_logger() {
    spdlog::logger logger{"oribi", std::make_shared<spdlog::sinks::stderr_color_sink_mt>()};
    logger.set_pattern("%n: %^%l%$: %v");
    if (const char* name = std::getenv("ORIBI_LOG")) {
        // An unknown name reads as `off`, and errors are never hidden.
        const auto level = spdlog::level::from_str(name);
        if (level <= spdlog::level::err) logger.set_level(level);
    }
    return logger;
}

spdlog::level::level_enum level_of(LogLevel level) {
    switch (level) {
    case LogLevel::debug: return spdlog::level::debug;
    case LogLevel::info: return spdlog::level::info;
    case LogLevel::warning: return spdlog::level::warn;
    case LogLevel::error: break;
    }
    return spdlog::level::err;
}

}  // namespace

std::string escaped(std::string_view text) {
    std::string safe;
    while (!text.empty()) {
        const std::size_t length = harmless_prefix(text);
        if (length != 0)
            safe += text.substr(0, length);
        else
            safe += fmt::format("\\x{:02x}", static_cast<std::uint8_t>(text[0]));
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return safe;
}

void print(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
        throw std::system_error{errno, std::generic_category(), "cannot write to standard output"};
}

void show_status(std::string_view line) {
    static std::atomic<bool> shown;
    if (shown.exchange(!line.empty()) || !line.empty()) std::fprintf(stderr, "\r%s\x1b[K", std::string{line}.c_str());
}

void log(LogLevel level, std::string_view text) {
    static spdlog::logger logger = make_logger();
    if (logger.should_log(level_of(level))) show_status({});
    logger.log(level_of(level), spdlog::string_view_t{escaped(text)});
}

void log_without_waiting(LogLevel level, std::string_view text) {
    pollfd output{.fd = STDERR_FILENO, .events = POLLOUT, .revents = 0};
    if (level > LogLevel::info || (::poll(&output, 1, 0) == 1 && output.revents == POLLOUT)) log(level, text);
}

void report(const Trap& trap) {
    std::string text = fmt::format("trap: {}", to_string(trap.kind));
    if (trap.address) text += fmt::format(" at address {:#x}", *trap.address);
    if (!trap.detail.empty()) text += ": " + escaped(trap.detail);
    std::fprintf(stderr, "%s\n", text.c_str());
}

void report(std::span<const StackFrame> backtrace) {
    std::string text;
    for (const StackFrame& frame : backtrace) {
        text += fmt::format("  in function {}", frame.function);
        text += frame.name.empty() ? "\n" : " (" + escaped(frame.name) + ")\n";
        for (const SourceLine& place : frame.source) {
            text += fmt::format("    at {}:{}", escaped(place.file), place.line);
            if (place.column != 0) text += fmt::format(":{}", place.column);
            text += place.function.empty() ? "\n" : " in " + escaped(place.function) + '\n';
        }
    }
    std::fputs(text.c_str(), stderr);
}

}  // namespace oribi::cli
