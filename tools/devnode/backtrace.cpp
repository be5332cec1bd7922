#include "tools/devnode/backtrace.hpp"

namespace oribi::devnode {

std::vector<StackFrame> backtrace_of(const std::optional<antelope::Error>& error, const Engine& engine) {
    if (!error) return {};
    std::vector<StackFrame> frames{error->backtrace().begin(), error->backtrace().end()};
    engine.add_source_lines(frames);
    return frames;
}

void write_backtrace(JsonWriter& out, std::span<const StackFrame> backtrace) {
    out.objects(backtrace, [&](const StackFrame& frame) {
        out.add("function", frame.function).add("name", frame.name);
        out.key("source").objects(frame.source, [&](const SourceLine& place) {
            out.add("function", place.function)
                .add("file", place.file)
                .add("line", place.line)
                .add("column", place.column);
        });
    });
}

}  // namespace oribi::devnode
