// A user's program: a counter of its own feeds a slice. Its argument, if any, says how it ends.
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>

#include <systemc>

#include "slicebank/api/board.hpp"

namespace {

namespace api = slicebank::api;

class Ramp : public sc_core::sc_module {
public:
    SC_HAS_PROCESS(Ramp);

    Ramp(const sc_core::sc_module_name& instance, api::Board& board)
        : sc_module(instance),
          step_(static_cast<unsigned>(api::integer_setting("step", 1, 0, 100, "what the ramp rises by"))),
          rises_(board.add_counter("ramp.rises", "steps", "<b>summed</b>,\tso far")) {
        auto& slice = board.add_dsp48e1("slice");
        slice.a(level_);
        board.add_flip_flops("level", level_);
        board.add_signal("is_odd", 1, [this] { return level_.read().to_uint64(); });
        SC_METHOD(rise);
        sensitive << board.clock().posedge_event();
        dont_initialize();
    }

private:
    void rise() {
        level_ = level_.read() + step_;
        rises_ += step_;
    }

    unsigned step_;
    std::uint64_t& rises_;
    slicebank::fpga::Wire<30> level_{"level"};
};

void end_badly(const std::string& how) {
    if (how == "crash") std::raise(SIGSEGV);
    if (how == "abort") std::abort();
    if (how == "kill") std::raise(SIGKILL);
    if (how == "exit") std::exit(3);
    if (how == "throw") throw std::runtime_error("it broke");
}

}  // namespace

int sc_main(int argc, char** argv) {
    const std::string how = argc > 1 ? argv[1] : "";
    if (how == "coarse") sc_core::sc_set_time_resolution(1, sc_core::SC_NS);
    const sc_core::sc_time usual(10, sc_core::SC_NS);
    sc_core::sc_clock clk("clk", how == "fixed" ? usual : api::clock_period(usual));
    auto board =
        std::make_unique<api::Board>("board", clk, "ultra96", api::Board::Constants{{"static_watts", 0.5}});
    Ramp ramp("ramp", *board);
    if (api::flag_setting("port", false)) board->add_port("hp0", 16);
    if (how == "early") return 0;
    std::unique_ptr<api::Board> second;
    if (how == "two") {
        second = std::make_unique<api::Board>("second", clk, "virtex6");
        second->add_dsp48e1("other");
    }
    sc_core::sc_start(5000 * clk.period());
    end_badly(how);
    std::cout << board->power().watts << ' ' << board->power("ramp").watts << '\n';
    [[maybe_unused]] static const api::Board* const never_destroyed =
        how == "leak" ? board.release() : nullptr;
    return 0;
}
