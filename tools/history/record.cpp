#include "tools/history/record.hpp"

#include "support/draft_file.hpp"
#include "tools/chain/input_file.hpp"

#include <charconv>

namespace oribi::history {

using abi::Json;

constexpr unsigned version = 1;

void write_record(const std::filesystem::path& file, Json record) {
    record.keys.insert(record.keys.begin(), "version");
    record.items.insert(record.items.begin(), Json::number(version));
    DraftFile draft{file};
    draft.append(dump(record) + '\n');
    draft.commit();
}

Json read_record(const std::filesystem::path& file) {
    if (std::error_code absent; !exists(file, absent)) return {};
    const chain::InputFile input{file};
    try {
        Json record = abi::parse_json(input.text());
        if (const std::uint64_t found = number_in(record["version"]); found == 0 || found > version)
            input.reject("it is not a record of a version that this Oribi reads");
        return record;
    } catch (const std::invalid_argument& error) {
        input.reject(error.what());
    }
}

std::uint64_t number_in(const Json& value) noexcept {
    std::uint64_t number = 0;
    std::from_chars(value.text.data(), value.text.data() + value.text.size(), number);
    return number;
}

}  // namespace oribi::history
