#include "platform/report/json_file.hpp"

#include <algorithm>
#include <set>
#include <sstream>

#include <fmt/core.h>

#include "platform/io/input_file.hpp"
#include "platform/io/text_file.hpp"

namespace slicebank {
namespace {

constexpr std::size_t max_json_depth = 16;

/// Reads a text without keeping it, to enforce the limits and to find the line of one place. The library
/// keeps no lines, and its parser with a callback takes quadratic time over a list of objects.
class JsonScanner : public nlohmann::json_sax<Json> {
public:
    JsonScanner(std::filesystem::path path, const std::string& text, std::size_t most_keys,
                JsonFile::Place sought = {})
        : path_(std::move(path)),
          text_(text),
          stream_(text),
          most_keys_(most_keys),
          sought_(std::move(sought)) {}

    /// Returns the line of the place.
    std::size_t run() {
        Json::sax_parse(stream_, this);
        return found_;
    }

    bool null() override { return value(); }
    bool boolean(bool /*value*/) override { return value(); }
    bool number_integer(number_integer_t /*value*/) override { return value(); }
    bool number_unsigned(number_unsigned_t /*value*/) override { return value(); }
    bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return value(); }
    bool string(string_t& /*value*/) override { return value(); }
    bool binary(binary_t& /*value*/) override { return value(); }
    bool start_object(std::size_t /*size*/) override { return enter(false); }
    bool start_array(std::size_t /*size*/) override { return enter(true); }
    bool end_object() override { return leave(); }
    bool end_array() override { return leave(); }

    bool key(string_t& name) override {
        std::set<std::string>& keys = open_.back().keys;
        if (!keys.insert(name).second) throw fault(fmt::format("{} is given twice.", in_quotes(name)));
        if (keys.size() > most_keys_)
            throw fault(fmt::format("an object has more than {} keys.", most_keys_));
        return arrive(name);
    }

    bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                     const Json::exception& failure) override {
        // The library's message starts with its own code and position, and may end with raw bytes.
        std::string_view cause = failure.what();
        cause.remove_prefix(cause.find("] ") + 2);
        if (cause.starts_with("parse error")) cause.remove_prefix(cause.find(": ") + 2);
        throw syntax_error(path_, text_, line(), cause.substr(0, cause.find("; last read")));
    }

private:
    struct Container {
        bool is_list;
        std::size_t elements = 0;
        std::set<std::string> keys = {};
    };

    bool value() {
        return open_.empty() || !open_.back().is_list || arrive(std::to_string(open_.back().elements++));
    }

    bool enter(bool is_list) {
        value();
        if (open_.size() > max_json_depth)
            throw fault(fmt::format("values are nested more than {} deep.", max_json_depth));
        open_.push_back({is_list});
        return true;
    }

    bool leave() {
        open_.pop_back();
        return true;
    }

    bool arrive(const std::string& step) {
        here_.resize(open_.size());
        here_.back() = step;
        if (std::ranges::mismatch(here_, sought_).in1 == here_.end()) found_ = line();
        return true;
    }

    /// Of the last letter that the parser took.
    std::size_t line() {
        const std::streamoff taken = stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
        const auto last = text_.begin() + std::max<std::streamoff>(0, taken - 1);
        return 1 + static_cast<std::size_t>(std::count(text_.begin(), last, '\n'));
    }

    Error fault(std::string_view cause) { return error_at(path_, line(), cause); }

    std::filesystem::path path_;
    const std::string& text_;
    std::istringstream stream_;
    std::size_t most_keys_;
    JsonFile::Place sought_;
    JsonFile::Place here_;
    std::vector<Container> open_;
    std::size_t found_ = 1;
};

}  // namespace

JsonFile::JsonFile(std::filesystem::path path, std::size_t most_megabytes, std::size_t most_keys)
    : path_(std::move(path)), most_keys_(most_keys), text_(read_text(path_, most_megabytes)) {
    JsonScanner(path_, text_, most_keys_).run();
    top_ = parse_json(text_);
}

Error JsonFile::error(const Place& place, std::string_view cause) const {
    return error_at(path_, JsonScanner(path_, text_, most_keys_, place).run(), cause);
}

}  // namespace slicebank
