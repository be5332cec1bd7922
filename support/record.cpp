#include "support/record.hpp"

#include "support/draft_file.hpp"
#include "support/input_file.hpp"
#include "support/text.hpp"

namespace oribi {

constexpr unsigned record_version = 1;

void write_record(const std::filesystem::path& file, Json record) {
    record.keys.insert(record.keys.begin(), "version");
    record.items.insert(record.items.begin(), Json::number(record_version));
    DraftFile draft{file};
    draft.append(dump(record) + '\n');
    draft.commit();
}

Json read_record(const std::filesystem::path& file) {
    if (std::error_code absent; !exists(file, absent)) return {};
    const InputFile input{file};
    try {
        Json record = parse_json(read_text(file));
        if (const std::uint64_t found = number_in(record["version"]); found == 0 || found > record_version)
            input.reject("it is not a record of a version that this Oribi reads");
        return record;
    } catch (const std::invalid_argument& error) {
        input.reject(error.what());
    }
}

std::uint64_t number_in(const Json& value) noexcept { return parse_number<std::uint64_t>(value.text).value_or(0); }

}  // namespace oribi
