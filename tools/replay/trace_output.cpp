#include "tools/replay/trace_output.hpp"

#include "support/file_users.hpp"
#include "support/input_file.hpp"
#include "support/record.hpp"

#include <set>

namespace oribi::replay {
namespace {

using namespace chain;
namespace fs = std::filesystem;
using history::traces_size_up_to;

/// A name such as `/dev/stdout` may lead to a regular file, which the shell has opened.
bool is_stream(const fs::path& file) {
    std::error_code absent;
    const std::string name = absolute(file).lexically_normal();
    return name.starts_with("/dev/std") || name.starts_with("/dev/fd/") || name.starts_with("/proc/") ||
           (exists(file, absent) && !is_regular_file(file, absent));
}

/// A killed replay nearly always leaves a part of a line, and one that has finished never does.
bool has_whole_lines_after(const fs::path& file, std::uint64_t size) {
    if (!exists(file) || file_size(file) <= size) return false;
    const InputFile input{file};
    std::array<std::byte, 1> last{};
    return !input.read(input.size() - 1, last).empty() && last[0] == std::byte{'\n'};
}

void copy_part(const fs::path& from, std::uint64_t start, std::uint64_t end, const fs::path& to) {
    const InputFile input{from};
    OutputFile output{to};
    Blob buffer(std::size_t{1} << 20);
    for (; start < end; start += buffer.size())
        output.append(input.read(start, std::span{buffer}.first(std::min<std::uint64_t>(buffer.size(), end - start))));
    output.flush();
}

}  // namespace

TraceOutput::TraceOutput(const ReplayOptions& options, std::uint32_t first, std::optional<history::JsonTraces>& writer)
    : options_{options},
      first_{first},
      writer_{writer},
      is_stream_{options.traces_to_standard_output() || is_stream(options.traces)},
      file_{!is_stream_ && is_symlink(options.traces) ? weakly_canonical(options.traces) : options.traces} {
    for (const fs::path& file : {file_, partial(file_)})
        if (!is_stream_ && is_being_written(file)) throw InputError{file.string() + ": another process is writing it"};
}

std::string TraceOutput::selection() const {
    std::string text = concat(is_stream_ ? "a stream" : "a file", " from ", first_);
    for (const auto* names : {&options_.trace_filter.accounts, &options_.trace_filter.actions}) {
        text += ';';
        for (const Name name : std::set(names->begin(), names->end())) text += ' ' + to_string(name);
    }
    return text;
}

bool TraceOutput::reaches(const Point& point) {
    kept_ = {};
    if (point.block < first_) return true;
    if (point.mark == nullptr) return is_stream_ || reaches_without_mark(point.block);
    const Json& mark = *point.mark;
    if (mark["selection"].text != selection()) return false;
    if (is_stream_) return true;
    for (const fs::path& file : {partial(file_), file_}) {
        kept_ = {file, number_in(mark["size"]), static_cast<std::uint32_t>(number_in(mark["crc32"]))};
        if (history::traces_checksum(file, kept_.size) == kept_.checksum) return true;
    }
    return false;
}

// The file must have lines of the first block and of this one. A filter may leave either out, and then proves nothing.
bool TraceOutput::reaches_without_mark(std::uint32_t block) {
    const std::uint64_t size = traces_size_up_to(file_, block);
    kept_ = {file_, size, history::traces_checksum(file_, size).value_or(0)};
    return traces_size_up_to(file_, first_ - 1) == 0 && traces_size_up_to(file_, first_) != 0 &&
           traces_size_up_to(file_, block - 1) != size;
}

void TraceOutput::open(const ChainState& /*chain*/, bool is_resumed) {
    if (is_stream_) {
        writer_.emplace(options_.traces_to_standard_output() ? OutputFile::standard_output() : OutputFile{file_},
                        options_.trace_filter);
        return;
    }
    if (!is_resumed || kept_.file.empty()) kept_ = {file_};
    if (kept_.file == file_ && has_whole_lines_after(file_, kept_.size)) {
        kept_.file = partial(file_);
        copy_part(file_, 0, kept_.size, kept_.file);
        permissions(kept_.file, status(file_).permissions());
    }
    writer_.emplace(OutputFile{kept_.file, kept_.size}, options_.trace_filter).checksum = kept_.checksum;
}

Json TraceOutput::mark(std::uint32_t /*block*/) {
    writer_->file.sync();
    Json mark = Json::object();
    mark.add("selection", Json::string(selection())).add("size", Json::number(writer_->file.size()));
    return mark.add("crc32", Json::number(writer_->checksum));
}

void TraceOutput::finish() {
    writer_->file.flush();
    if (is_stream_) return;
    if (kept_.file != file_) {
        writer_->file.sync();
        rename(kept_.file, file_);
    }
    writer_.reset();
    remove(partial(file_));
}

// The lines that may be wrong are set apart, since they are what shows the cause of a divergence.
void TraceOutput::abandon(std::uint32_t sound, std::uint32_t checkpoint) {
    if (!writer_ || is_stream_) return;
    writer_.reset();
    const std::uint64_t size = file_size(kept_.file);
    if (const std::uint64_t good = sound == -1U ? size : traces_size_up_to(kept_.file, sound); good != size) {
        const fs::path apart = fs::path{file_} += ".diverged";
        if (good == 0) {
            rename(kept_.file, apart);
        } else {
            copy_part(kept_.file, good, size, apart);
            resize_file(kept_.file, good);
        }
        options_.log(LogLevel::info, concat("the traces that may be wrong are in ", apart.string()));
    }
    if (checkpoint == 0 && kept_.file != file_) remove(kept_.file);
}

}  // namespace oribi::replay
