#include "tools/wat/assemble.hpp"

#include "tools/wat/wabt_support.hpp"

namespace oribi::text {

std::vector<std::byte> assemble(std::string_view source) {
    return encode(*parse_text<wabt::Module>(source, wabt::ParseWatModule));
}

std::vector<std::byte> assemble_untrusted(std::string_view source) {
    return in_child_process([&] { return assemble(source); });
}

}  // namespace oribi::text
