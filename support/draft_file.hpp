#pragma once

#include "support/output_file.hpp"

#include <functional>

namespace oribi {

/// A file that takes its real name only once it is whole, and is otherwise removed. Until then it is `NAME.N.draft` and
/// its writer holds a lock on it, which is how a later one tells what a killed process left.
class DraftFile : public OutputFile {
public:
    /// Removes the abandoned drafts of `place`, and starts one beside it.
    explicit DraftFile(const std::filesystem::path& place);
    /// Starts one in an open folder, with these permissions. It removes no others.
    DraftFile(const Descriptor& folder, const std::filesystem::path& place, mode_t mode);
    DraftFile(const DraftFile&) = delete;
    DraftFile& operator=(const DraftFile&) = delete;
    ~DraftFile();

    /// Puts it in place, or under another name in that folder, so that a power cut leaves the old file or the new.
    void commit(const std::filesystem::path& name = {});
    /// The same without waiting for the disk, for a file that shows damage by itself and can be made again.
    void commit_unsynced(const std::filesystem::path& name = {});

private:
    struct Started;
    DraftFile(const std::filesystem::path& place, Started started);

    Descriptor folder_;
    std::string draft_name_;  ///< Empty once it is committed.
};

/// Removes the drafts in a folder whose writers have died, if `is_ours` accepts the name that they were to have. One
/// that cannot be removed is left.
void remove_abandoned_drafts(const Descriptor& folder, const std::function<bool(std::string_view)>& is_ours);
/// Those of one file.
void remove_abandoned_drafts(const std::filesystem::path& place);

}  // namespace oribi
