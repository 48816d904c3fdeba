#include "models/axi/system.hpp"

#include <algorithm>
#include <deque>
#include <string>

#include "models/axi/memory/memory_module.hpp"
#include "models/axi/port/monitor.hpp"
#include "models/axi/port/port_module.hpp"
#include "models/axi/protocol/checker.hpp"
#include "models/core/clock/clock_domain.hpp"

namespace slicebank::axi {
namespace {

/// Far longer than any queue or refresh holds a port up.
constexpr double hang_microseconds = 10'000;

std::vector<Port> ports_of(std::span<const Attachment> attachments) {
    std::vector<Port> ports;
    for (const Attachment& attachment : attachments) ports.push_back(attachment.port);
    return ports;
}

const char* unique(const char* name) {
    return sc_core::sc_gen_unique_name(name);
}

/// A master, its port, and the bus between them.
struct Connection {
    Connection(const Attachment& attachment, const Config& config, const sc_core::sc_time& period)
        : port(attachment.port),
          master(*attachment.master),
          slave(unique("port"), config, attachment.bus_bytes, period) {}

    void settle() {
        slave.port.drive(bus);
        master.drive(bus);
    }

    void tick() {
        if (checker) checker->tick(bus);
        monitor.tick(bus);
        master.tick(bus);
        slave.port.tick(bus);
        ++cycles;
    }

    Port port;
    Master& master;
    PortModule slave;
    Bus bus;
    std::optional<Checker> checker;
    Monitor monitor;
    std::uint64_t cycles = 0;
};

}  // namespace

class System::Parts final : private Pipeline {
public:
    Parts(const Config& config, std::span<const Attachment> attachments, const Options& options,
          const Scope& scope)
        : memory(unique("memory"), config, ports_of(attachments)),
          clock(unique("clock"), options.megahertz, *this, options.stepping),
          lookahead_(config.crossing_cycles) {
        const sc_core::sc_time period(static_cast<double>(clock.period_ps()), sc_core::SC_PS);
        for (const Attachment& attachment : attachments) {
            Connection& connection = connections.emplace_back(attachment, config, period);
            connection.slave.socket.bind(memory.socket(attachment.port));
            if (options.check_protocol) {
                connection.checker.emplace(std::string(name_of(attachment.port)), attachment.bus_bytes,
                                           static_cast<std::uint64_t>(hang_microseconds * options.megahertz));
            }
            const Scope own = scope.child(name_of(attachment.port));
            connection.bus.declare(own, attachment.bus_bytes);
            connection.slave.port.declare(own);
            connection.monitor.declare(own, attachment.port);
            connection.master.declare(own);
            active_.push_back(&connection);
        }
        retire();

        memory.declare(memory_design_.scope("memory"));
        shown_ = memory_design_.counts();
        for (const auto& [counter, value] : shown_) scope.count(counter, value);
    }

    /// The memory counts between edges, and a waveform's trigger looks for a change across one.
    void show_memory_counts() {
        for (const auto& [counter, value] : memory_design_.counts()) shown_[counter] = value;
    }

    MemoryModule memory;
    ClockDomain clock;
    std::deque<Connection> connections;
    bool has_trigger = false;

private:
    // No answer from the memory crosses into the logic within `lookahead_` cycles.
    std::uint64_t cycles_ahead() const override {
        std::uint64_t cycles = active_.empty() ? 0 : lookahead_;
        for (const Connection* connection : active_)
            cycles = std::min(cycles, connection->master.cycles_left());
        return cycles;
    }

    void settle() override {
        for (Connection* connection : active_) connection->settle();
    }

    void tick() override {
        for (Connection* connection : active_) connection->tick();
        end_cycles();
    }

    void run(std::uint64_t cycles) override {
        for (; cycles > 0; --cycles) {
            settle();
            for (Connection* connection : active_) connection->tick();
        }
        end_cycles();
    }

    void end_cycles() {
        retire();
        if (has_trigger) show_memory_counts();
    }

    void retire() {
        std::erase_if(active_, [](Connection* connection) {
            if (connection->master.cycles_left() > 0) return false;
            if (connection->checker) connection->checker->finish();
            connection->bus = {};
            return true;
        });
    }

    std::uint64_t lookahead_;
    std::vector<Connection*> active_;
    Design memory_design_{false};
    Counts shown_;
};

System::System(const Config& config, std::span<const Attachment> attachments, const Options& options,
               const Scope& scope)
    : parts_(std::make_unique<Parts>(config, attachments, options, scope)) {}

System::~System() = default;

memory::SparseMemory& System::contents() {
    return parts_->memory.contents();
}

std::uint64_t System::period_ps() const {
    return parts_->clock.period_ps();
}

ClockedModule& System::clock() {
    return parts_->clock;
}

void System::finish() {
    parts_->show_memory_counts();
    for (Connection& connection : parts_->connections) connection.monitor.summarise();
}

void System::show_memory_counts_always() {
    parts_->has_trigger = true;
}

void System::show_memory_counts() {
    parts_->show_memory_counts();
}

std::uint64_t System::cycles_of(Port port) const {
    return std::ranges::find(parts_->connections, port, &Connection::port)->cycles;
}

Picoseconds System::controller_port_load(Port port) const {
    return parts_->memory.interconnect().controller_port_load(port);
}

Picoseconds System::issue_load(Port port) const {
    return parts_->memory.interconnect().issue_load(port);
}

std::uint64_t System::backlog_cycles(Port port) const {
    return std::ranges::find(parts_->connections, port, &Connection::port)->slave.port.backlog_cycles();
}

}  // namespace slicebank::axi
