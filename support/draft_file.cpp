#include "support/draft_file.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <optional>
#include <random>

namespace oribi {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view suffix = ".draft";

/// `O_PATH` needs no permission to list the folder.
Descriptor open_folder_of(const fs::path& place) {
    return Descriptor{
        ::open(place.has_parent_path() ? place.parent_path().c_str() : ".", O_PATH | O_DIRECTORY | O_CLOEXEC)};
}

Descriptor reopen_to_read(const Descriptor& folder) {
    return Descriptor{::openat(folder.get(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
}

/// NAME, if this is `NAME.N.draft`.
std::optional<std::string_view> intended_name(std::string_view file) {
    if (!file.ends_with(suffix)) return std::nullopt;
    file.remove_suffix(suffix.size());
    const std::size_t dot = file.find_last_not_of("0123456789");
    if (dot == std::string_view::npos || dot + 1 == file.size() || file[dot] != '.') return std::nullopt;
    return file.substr(0, dot);
}

}  // namespace

struct DraftFile::Started {
    Started(Descriptor in, const fs::path& place, mode_t mode) : folder{std::move(in)} {
        for (struct stat status{}; status.st_nlink == 0;) {
            // Machines that share a folder may share a process id too.
            name = place.filename().string() + '.' + std::to_string(std::random_device{}()) + std::string{suffix};
            if (folder)
                file = Descriptor{::openat(folder.get(), name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)};
            // Some network file systems have no locks. Before the lock, another process may take the file for
            // abandoned.
            if (file) std::ignore = TEMP_FAILURE_RETRY(::flock(file.get(), LOCK_EX));
            if (!file || ::fstat(file.get(), &status) != 0)
                throw std::system_error{errno, std::generic_category(), place.string()};
        }
    }

    Descriptor folder;
    std::string name;
    Descriptor file;
};

DraftFile::DraftFile(const fs::path& place, Started started)
    : OutputFile{place, std::move(started.file)},
      folder_{std::move(started.folder)},
      draft_name_{std::move(started.name)} {}

DraftFile::DraftFile(const fs::path& place) : DraftFile{place, Started{open_folder_of(place), place, 0666}} {
    remove_abandoned_drafts(place);
}

DraftFile::DraftFile(const Descriptor& folder, const fs::path& place, mode_t mode)
    : DraftFile{place, Started{Descriptor{::fcntl(folder.get(), F_DUPFD_CLOEXEC, 0)}, place, mode}} {}

DraftFile::~DraftFile() {
    if (!draft_name_.empty()) ::unlinkat(folder_.get(), draft_name_.c_str(), 0);
}

void DraftFile::commit(const fs::path& name) {
    sync();
    commit_unsynced(name);
    // The caller may now remove what this file replaces, so the name must be on the disk too.
    const Descriptor folder = reopen_to_read(folder_);
    check(folder ? ::fsync(folder.get()) == 0 || errno == EINVAL : errno == EACCES);
}

void DraftFile::commit_unsynced(const fs::path& name) {
    flush();
    const fs::path target = (name.empty() ? path() : name).filename();
    check(::renameat(folder_.get(), draft_name_.c_str(), folder_.get(), target.c_str()) == 0);
    draft_name_.clear();
}

void remove_abandoned_drafts(const Descriptor& folder, const std::function<bool(std::string_view)>& is_ours) {
    Descriptor readable = reopen_to_read(folder);
    const std::unique_ptr<DIR, int (*)(DIR*)> listing{readable ? ::fdopendir(readable.get()) : nullptr, ::closedir};
    if (!listing) return;
    readable.release();
    while (const dirent* const item = ::readdir(listing.get())) {
        const std::optional<std::string_view> name = intended_name(item->d_name);
        if (!name || !is_ours(*name)) continue;
        // Neither a link nor a pipe in a draft's place may lead elsewhere or block.
        const Descriptor draft{::openat(folder.get(), item->d_name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)};
        if (draft && (::flock(draft.get(), LOCK_SH | LOCK_NB) == 0 || errno != EWOULDBLOCK))
            ::unlinkat(folder.get(), item->d_name, 0);
    }
}

void remove_abandoned_drafts(const fs::path& place) {
    remove_abandoned_drafts(open_folder_of(place), [&](std::string_view name) { return name == place.filename(); });
}

}  // namespace oribi
