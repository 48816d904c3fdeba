#include "platform/workloads/verilog/synthesis/cache.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <vector>

#include "models/core/output_file.hpp"
#include "platform/io/input_file.hpp"

namespace slicebank::verilog {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t most_cache_bytes = 2'000'000'000;
constexpr std::size_t most_entry_megabytes = 2000;
constexpr std::string_view lock_file = "lock";
/// Written last. Its date is that of the entry's last use.
constexpr std::string_view done_file = "done";

std::optional<fs::path> cache_folder() {
    for (const auto& [variable, below] : {std::pair{cache_variable, "verilog"},
                                          {"XDG_CACHE_HOME", "slicebank/verilog"},
                                          {"HOME", ".cache/slicebank/verilog"}}) {
        const char* const base = std::getenv(variable);
        if (base == nullptr || *base == '\0') continue;
        std::error_code ignored;
        const fs::path folder = fs::absolute(fs::path(base) / below, ignored);
        fs::create_directories(folder, ignored);
        return access(folder.c_str(), W_OK) == 0 ? std::optional(folder) : std::nullopt;
    }
    return std::nullopt;
}

fs::path temporary_folder() {
    std::error_code unusable;
    const fs::path base = fs::temp_directory_path(unusable);
    std::string name = fs::absolute(unusable ? "/tmp" : base) / "slicebank-XXXXXX";
    require_system(mkdtemp(name.data()) != nullptr,
                   fmt::format("make a folder for the tools' files; set {} to one", cache_variable));
    return name;
}

std::vector<fs::path> items_in(const fs::path& folder) {
    std::vector<fs::path> items;
    std::error_code failure;
    for (fs::directory_iterator item(folder, failure); !failure && item != fs::directory_iterator();
         item.increment(failure))
        items.push_back(item->path());
    return items;
}

/// The lock goes last, so that whoever makes a new one finds the folder empty.
void remove_entry(const fs::path& entry) {
    std::error_code ignored;
    fs::remove(entry / done_file, ignored);
    for (const fs::path& item : items_in(entry)) {
        if (item.filename() != lock_file) fs::remove_all(item, ignored);
    }
    fs::remove(entry / lock_file, ignored);
    fs::remove(entry, ignored);
}

/// Removes what interrupted runs have left, and the least recently used entries beyond the limit.
void prune(const fs::path& cache) {
    std::vector<std::pair<fs::file_time_type, fs::path>> entries;
    std::error_code failure;
    for (const fs::path& entry : items_in(cache))
        entries.emplace_back(fs::last_write_time(entry / done_file, failure), entry);
    std::sort(entries.rbegin(), entries.rend());
    std::uintmax_t bytes = 0;
    for (const auto& [used, entry] : entries) {
        for (const fs::path& item : items_in(entry)) {
            const std::uintmax_t size = fs::file_size(item, failure);
            bytes += failure ? 0 : size;
        }
        if (bytes <= most_cache_bytes && used != fs::file_time_type::min()) continue;
        const int lock = open((entry / lock_file).c_str(), O_RDWR | O_CLOEXEC);
        if (lock < 0) continue;
        struct stat status {};
        if (flock(lock, LOCK_EX | LOCK_NB) == 0 && fstat(lock, &status) == 0 && status.st_nlink > 0)
            remove_entry(entry);
        close(lock);
    }
}

}  // namespace

Key& Key::add(std::string_view text) {
    const auto hash = [](std::string_view bytes) {
        const XXH128_hash_t value = XXH3_128bits(bytes.data(), bytes.size());
        return fmt::format("{:016x}{:016x}", value.high64, value.low64);
    };
    digits_ = hash(digits_ + hash(text));
    return *this;
}

Key& Key::add_file(const fs::path& file) {
    if (std::error_code ignored; !fs::is_regular_file(file, ignored)) return add("no file");
    std::string chunk(std::size_t{1} << 16U, '\0');
    for (std::ifstream stream(file, std::ios::binary); stream;) {
        stream.read(chunk.data(), std::ssize(chunk));
        add({chunk.data(), static_cast<std::size_t>(stream.gcount())});
    }
    return *this;
}

Key& Key::add_program(const fs::path& program) {
    return add(fmt::format("{} {} {}", fs::canonical(program).string(), fs::file_size(program),
                           fs::last_write_time(program).time_since_epoch().count()));
}

CacheEntry::CacheEntry(std::string_view kind, const Key& key, const Step& fill, const Test& still_holds) {
    const std::optional<fs::path> cache = cache_folder();
    is_temporary_ = !cache;
    folder_ = cache ? *cache / fmt::format("{}-{}", kind, key.digits()) : temporary_folder();
    const auto is_good = [&] {
        return fs::exists(folder_ / done_file) && (!still_holds || still_holds(*this));
    };
    // To change the kind of a lock lets go of it for a moment, so the entry is looked at again each time.
    for (bool was_filled = false;; was_filled = true) {
        lock(LOCK_SH);
        if (was_filled ? fs::exists(folder_ / done_file) : is_good()) break;
        lock(LOCK_EX);
        if (is_good()) continue;
        try {
            fs::remove(folder_ / done_file);
            keep_only({});
            fill(*this);
            write(done_file, "");
        } catch (...) {
            remove_entry(folder_);
            throw;
        }
        if (cache) prune(*cache);
    }
    utimensat(AT_FDCWD, (folder_ / done_file).c_str(), nullptr, 0);
}

CacheEntry::~CacheEntry() {
    if (is_temporary_) remove_entry(folder_);
}

void CacheEntry::lock(int operation) {
    const std::string what =
        fmt::format("lock {}; set {} to another folder", folder_.string(), cache_variable);
    // The entry may be removed while we wait for it.
    for (struct stat status{}; status.st_nlink == 0; fstat(lock_->number(), &status)) {
        lock_.reset();
        int number = -1;
        do {
            require_system(mkdir(folder_.c_str(), 0777) == 0 || errno == EEXIST, what);
            number = open((folder_ / lock_file).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        } while (number < 0 && errno == ENOENT);
        lock_ = std::make_unique<Descriptor>(number, what);
        require_system(flock(number, operation) == 0, what);
    }
}

void CacheEntry::write(std::string_view name, std::string_view text) const {
    OutputFile file(folder_ / name);
    file.append(text);
    file.publish();
}

std::string CacheEntry::read(std::string_view name) const {
    std::error_code missing;
    return fs::is_empty(folder_ / name, missing) || missing ? ""
                                                            : read_file(folder_ / name, most_entry_megabytes);
}

void CacheEntry::keep_only(std::initializer_list<std::string_view> names) const {
    for (const fs::path& item : items_in(folder_)) {
        const std::string name = item.filename();
        if (name != lock_file && std::ranges::count(names, name) == 0) fs::remove_all(item);
    }
}

}  // namespace slicebank::verilog
