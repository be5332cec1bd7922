#include "support/draft_file.hpp"

#include "tests/support/temp_dir.hpp"

#include <gmock/gmock.h>

namespace oribi::test {
namespace {

using testing::UnorderedElementsAre;

struct draft_file : testing::Test {
    [[nodiscard]] std::vector<std::string> names() const {
        std::vector<std::string> found;
        for (const std::filesystem::path& file : std::filesystem::directory_iterator{folder.path()})
            found.push_back(file.filename());
        return found;
    }

    TempDir folder;
};

TEST_F(draft_file, replaces_the_file_only_when_it_is_committed) {
    const std::string place = folder.write("file", "old");
    DraftFile{place}.append("dropped");
    EXPECT_THAT(names(), UnorderedElementsAre("file"));
    DraftFile draft{place};
    draft.append("new");
    draft.flush();
    EXPECT_EQ(read_text(place), "old");
    draft.commit();
    EXPECT_EQ(read_text(place), "new");
    EXPECT_THAT(names(), UnorderedElementsAre("file"));
}

TEST_F(draft_file, removes_what_a_dead_writer_of_the_same_file_left_and_nothing_else) {
    DraftFile alive{folder / "file"};
    for (const char* name : {"file.17.draft", "file.draft", "file.v2.draft", "other.17.draft"}) folder.write(name, "x");
    DraftFile{folder / "file"}.commit();
    alive.append("still here");
    alive.commit();
    EXPECT_EQ(read_text(folder / "file"), "still here");
    EXPECT_THAT(names(), UnorderedElementsAre("file", "file.draft", "file.v2.draft", "other.17.draft"));
}

}  // namespace
}  // namespace oribi::test
