// What Yosys and Verilator have made, kept by the content that it was made of. See docs/verilog.md.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "platform/io/descriptor.hpp"

namespace slicebank::verilog {

constexpr const char* cache_variable = "SLICEBANK_CACHE";

/// A hash of 128 bits over a series of texts.
class Key {
public:
    Key& add(std::string_view text);
    /// By its content, which a missing file has none of.
    Key& add_file(const std::filesystem::path& file);
    /// By its place, size and date.
    Key& add_program(const std::filesystem::path& program);

    const std::string& digits() const { return digits_; }

private:
    std::string digits_;
};

/// One folder of the cache. Of several processes that want it, one fills it and the others wait. Nobody
/// changes or removes it while this lives.
class CacheEntry {
public:
    using Step = std::function<void(const CacheEntry&)>;
    using Test = std::function<bool(const CacheEntry&)>;

    /// Calls `fill` on the empty folder, unless it is complete and `still_holds`. If that throws, nothing
    /// is kept.
    CacheEntry(std::string_view kind, const Key& key, const Step& fill, const Test& still_holds = {});
    ~CacheEntry();
    CacheEntry(const CacheEntry&) = delete;
    CacheEntry& operator=(const CacheEntry&) = delete;

    const std::filesystem::path& folder() const { return folder_; }

    void write(std::string_view name, std::string_view text) const;
    /// Empty if there is no such file.
    std::string read(std::string_view name) const;

    /// Removes all other files.
    void keep_only(std::initializer_list<std::string_view> names) const;

private:
    void lock(int operation);

    std::filesystem::path folder_;
    bool is_temporary_ = false;
    std::unique_ptr<Descriptor> lock_;
};

}  // namespace slicebank::verilog
