#include "platform/workloads/verilog/stimulus/vcd_stimulus.hpp"

#include <map>
#include <set>
#include <unordered_map>

#include <fmt/format.h>

#include "models/core/logic.hpp"
#include "platform/io/input_file.hpp"
#include "platform/workloads/verilog/synthesis/text.hpp"

namespace slicebank::verilog {
namespace {

class VcdReader {
public:
    VcdReader(std::filesystem::path file, std::string_view text, const Pins& inputs, const Pins& outputs,
              std::optional<ClockPin> clock)
        : file_(std::move(file)),
          text_(text),
          rest_(text),
          inputs_(inputs),
          outputs_(outputs),
          clock_(clock),
          stimulus_{Rows(inputs.words)},
          now_(2 * inputs.words),
          before_(now_) {}

    Stimulus read() && {
        read_definitions();
        stimulus_.line = line();
        choose_scope();
        std::optional<std::uint64_t> time;
        for (std::string_view word; !(word = take_word(rest_)).empty();) {
            if (word == "$comment") skip_to_end();
            if (word.starts_with('$')) continue;
            if (!word.starts_with('#')) {
                change(word);
            } else if (const std::uint64_t next = leading_number(word.substr(1));
                       std::exchange(time, next).value_or(next) != next) {
                end_time();
            }
        }
        if (has_changes_) end_time();
        if (stimulus_.rows.size() == 0)
            throw Error(fmt::format("the clock has no active edge in {}.", file_.string()));
        if (undefined_rows_ > 0)
            stimulus_.notes.push_back(
                fmt::format("In {} cycles the stimulus has an x or z, which counts as 0.", undefined_rows_));
        return std::move(stimulus_);
    }

private:
    /// All of a pin, or one bit of it.
    struct Variable {
        const Pin* pin;
        std::string_view code;
        std::size_t bits;
        std::size_t lowest;
    };

    struct Level {
        std::vector<Variable> variables;
        std::set<const Pin*> inputs;
        std::size_t outputs = 0;
        std::size_t depth = 0;
    };

    std::size_t line() const {
        return static_cast<std::size_t>(std::count(text_.data(), rest_.data(), '\n')) + 1;
    }

    std::vector<std::string_view> skip_to_end() {
        std::vector<std::string_view> words;
        for (std::string_view word; (word = take_word(rest_)) != "$end"; words.push_back(word)) {
            if (word.empty())
                throw error_at(file_, line(), "the file ends before its $end; it was cut short.");
        }
        return words;
    }

    void read_definitions() {
        std::vector<std::string_view> path;
        for (std::string_view keyword; (keyword = take_word(rest_)) != "$enddefinitions";) {
            const std::vector<std::string_view> words = skip_to_end();
            // In our own waveforms a cycle starts with the rising edge, and the last one has no edge at its
            // end.
            if (keyword == "$version" && clock_ && !words.empty() && words[0] == "slicebank") is_own_ = true;
            if (keyword == "$scope" && !words.empty()) path.push_back(words.back());
            if (keyword == "$upscope" && !path.empty()) path.pop_back();
            if (keyword != "$var" || words.size() < 4) continue;
            Level& level = scopes_[fmt::format("{}", fmt::join(path, "."))];
            level.depth = path.size();
            declare(level, words);
        }
    }

    /// The words are like: wire 8 # data [7:0]
    void declare(Level& level, const std::vector<std::string_view>& words) const {
        std::string_view name = words[3].substr(words[3].starts_with('\\') ? 1 : 0);
        std::string_view range = words.size() > 4 ? words[4] : "";
        if (inputs_.find(name) == nullptr && has(name, "[")) {
            range = name.substr(name.rfind('['));
            name.remove_suffix(range.size());
        }
        if (outputs_.find(name) != nullptr) ++level.outputs;
        const Pin* pin = inputs_.find(name);
        if (is_own_ && name == "clk") pin = clock_->pin;
        if (pin == nullptr) return;
        const std::size_t bits = leading_number(words[1]);
        const std::size_t lowest =
            bits < pin->bits
                ? leading_number(range.substr(std::min(range.size(), range.find_last_of("[:") + 1)))
                : 0;
        // An absurd index must not wrap round into the pin's width.
        level.variables.push_back({pin, words[2], bits, std::min(lowest, SIZE_MAX - bits)});
        level.inputs.insert(pin);
    }

    void choose_scope() {
        const auto rank = [](const auto& scope) {
            return std::tuple(scope.second.inputs.size(), scope.second.outputs, ~scope.second.depth);
        };
        const auto best = std::ranges::max_element(scopes_, {}, rank);
        if (best == scopes_.end() || best->second.inputs.empty() ||
            (clock_ && !best->second.inputs.contains(clock_->pin))) {
            throw Error(fmt::format("no scope of {} has the design's {}, by its name.", file_.string(),
                                    clock_ ? "inputs with the clock " + clock_->pin->name : "inputs"));
        }
        std::map<const Pin*, std::size_t> widths;
        for (const Variable& variable : best->second.variables) {
            widths[variable.pin] = std::max(widths[variable.pin], variable.lowest + variable.bits);
            variables_.emplace(variable.code, variable);
        }
        for (const auto& [pin, bits] : widths) {
            if (bits != pin->bits) {
                throw Error(fmt::format("{} has {} bits in {}, and {} in the design.", pin->name, bits,
                                        file_.string(), pin->bits));
            }
            if (!clock_ || pin != clock_->pin || pin->bits > 1) stimulus_.given.push_back(pin);
        }
        stimulus_.notes.push_back(
            fmt::format("The stimulus is the scope {} of the VCD.", in_quotes(best->first)));
    }

    void change(std::string_view word) {
        const bool is_vector = has("bBrRsS", word.substr(0, 1));
        const std::string_view digits = is_vector ? word.substr(1) : word.substr(0, 1);
        const std::string_view code = is_vector ? take_word(rest_) : word.substr(1);
        has_changes_ = true;
        for (auto [entry, last] = variables_.equal_range(code); entry != last; ++entry) {
            const Variable& variable = entry->second;
            if (!is_made_of(digits, "01xXzZuUwWlLhH-") || has("rRsS", word.substr(0, 1)))
                throw error_at(file_, line(),
                               fmt::format("{} is no value of {}.", in_quotes(word), variable.pin->name));
            // A short value is extended with its first digit, or with 0 if that is 1.
            const char fill = digits.front() == '1' ? '0' : digits.front();
            for (std::size_t at = 0; at < variable.bits; ++at)
                set_bit(*variable.pin, variable.lowest + at,
                        at < digits.size() ? digits[digits.size() - 1 - at] : fill);
        }
    }

    void set_bit(const Pin& pin, std::size_t at, char digit) {
        const bool is_high = digit == '1' || digit == 'H';
        const std::uint64_t mask = std::uint64_t{1} << at % 64;
        for (const auto& [half, level] : {std::pair{std::size_t{0}, is_high},
                                          {inputs_.words, !is_high && digit != '0' && digit != 'L'}}) {
            std::uint64_t& word = now_[half + pin.first_word + at / 64];
            word = level ? word | mask : word & ~mask;
        }
    }

    bool clock_in(const std::vector<std::uint64_t>& levels) const {
        return bit(clock_->pin->of(levels)[clock_->bit / 64], clock_->bit % 64) !=
               (clock_->falling || is_own_);
    }

    void end_time() {
        const bool is_cycle = clock_ ? has_started_ && clock_in(now_) && !clock_in(before_) : has_changes_;
        if (is_cycle) {
            const ConstLevels levels = clock_ ? before_ : now_;
            std::ranges::copy(levels.first(inputs_.words), stimulus_.rows.add().begin());
            if (std::ranges::any_of(levels.last(inputs_.words), [](std::uint64_t word) { return word != 0; }))
                ++undefined_rows_;
        }
        before_ = now_;
        has_started_ = true;
        has_changes_ = false;
    }

    std::filesystem::path file_;
    std::string_view text_;
    std::string_view rest_;
    const Pins& inputs_;
    const Pins& outputs_;
    std::optional<ClockPin> clock_;
    Stimulus stimulus_;
    bool is_own_ = false;
    std::map<std::string, Level> scopes_;
    std::unordered_multimap<std::string_view, Variable> variables_;
    /// A row of levels, and then one of the bits that are undefined.
    std::vector<std::uint64_t> now_;
    std::vector<std::uint64_t> before_;
    bool has_started_ = false;
    bool has_changes_ = false;
    std::size_t undefined_rows_ = 0;
};

}  // namespace

Stimulus read_vcd_stimulus(const std::filesystem::path& file, std::string_view text, const Pins& inputs,
                           const Pins& outputs, std::optional<ClockPin> clock) {
    return VcdReader(file, text, inputs, outputs, clock).read();
}

}  // namespace slicebank::verilog
