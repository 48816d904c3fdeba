#include "platform/workloads/verilog/synthesis/gates.hpp"

#include <deque>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include <fmt/core.h>

#include "platform/workloads/verilog/synthesis/text.hpp"

namespace slicebank::verilog {
namespace {

using netlist::Net;
using Part = JsonModule::Part;

bool is_wire(Net net) {
    return net > netlist::high && net != no_net;
}

template <class Visit>
void for_each_net(const Part& part, bool of_outputs, Visit visit) {
    for (const auto& [pin, nets] : part.cell.pins) {
        if ((std::ranges::count(part.outputs, pin) > 0) != of_outputs) continue;
        for (const Net net : nets) {
            if (is_wire(net)) visit(net);
        }
    }
}

std::unordered_map<Net, std::size_t> drivers_in(const JsonModule& module) {
    std::unordered_map<Net, std::size_t> drivers;
    for (std::size_t at = 0; at < module.parts.size(); ++at)
        for_each_net(module.parts[at], true, [&](Net net) { drivers[net] = at; });
    return drivers;
}

Origin own_origin(const Part& part) {
    return origin_of(part.cell.name, part.hdlname, part.cell.source);
}

/// Slices, flip-flops and carry chains know their origin. RAMs and LUTs must be traced.
class OriginSearch {
public:
    explicit OriginSearch(const JsonModule& mapped) : mapped_(mapped), drivers_(drivers_in(mapped)) {
        for (const Part& part : mapped.parts) origins.push_back(own_origin(part));
    }

    /// A memory's cells have its name, with numbers after it.
    void by_memories(const JsonModule& rtl) {
        std::map<std::string_view, const JsonModule::Item*> memories;
        for (const JsonModule::Item& memory : rtl.memories) memories[memory.name] = &memory;
        for (std::size_t at = 0; at < origins.size(); ++at) {
            std::string_view name = mapped_.parts[at].cell.name;
            while (!name.starts_with('$') && has(name, ".") && !memories.contains(name))
                name = name.substr(0, name.rfind('.'));
            if (memories.contains(name)) adopt(at, origin_of("", "", memories[name]->src));
        }
    }

    /// What drives a wire that has kept its name stands for what drove it before.
    void by_wires(const JsonModule& rtl) {
        const std::unordered_map<Net, std::size_t> before = drivers_in(rtl);
        std::unordered_map<std::string_view, const netlist::Bus*> wires;
        for (const JsonModule::Item& wire : rtl.wires) wires[wire.name] = &wire.nets;
        for (const JsonModule::Item& wire : mapped_.wires) {
            const auto same = wires.find(wire.name);
            if (same == wires.end() || same->second->size() != wire.nets.size()) continue;
            for (std::size_t bit = 0; bit < wire.nets.size(); ++bit) {
                const auto now = drivers_.find(wire.nets[bit]);
                const auto then = before.find((*same->second)[bit]);
                if (now != drivers_.end() && then != before.end())
                    adopt(now->second, own_origin(rtl.parts[then->second]));
            }
        }
    }

    /// The rest goes to the nearest cell that it feeds, or else to the declaration of a wire that it drives.
    void by_readers() {
        std::deque<std::size_t> known;
        const auto spread = [&] {
            for (; !known.empty(); known.pop_front()) {
                for_each_net(mapped_.parts[known.front()], false, [&](Net net) {
                    const auto driver = drivers_.find(net);
                    if (driver != drivers_.end() && adopt(driver->second, origins[known.front()]))
                        known.push_back(driver->second);
                });
            }
        };
        for (std::size_t at = 0; at < origins.size(); ++at) {
            if (origins[at].line > 0) known.push_back(at);
        }
        spread();
        for (const JsonModule::Item& wire : mapped_.wires) {
            const Origin declaration = origin_of(wire.name, wire.hdlname, wire.src);
            for (const Net net : wire.nets) {
                if (drivers_.contains(net) && adopt(drivers_.at(net), declaration))
                    known.push_back(drivers_.at(net));
            }
        }
        spread();
    }

    std::vector<Origin> origins;

private:
    bool adopt(std::size_t cell, const Origin& origin) {
        Origin& own = origins[cell];
        if (own.line > 0 || origin.line == 0) return false;
        own = {own.instance.empty() ? origin.instance : own.instance, origin.file, origin.line};
        return true;
    }

    const JsonModule& mapped_;
    std::unordered_map<Net, std::size_t> drivers_;
};

/// A wire keeps its name even where it has gone into a slice, a RAM or a LUT.
std::vector<netlist::Port> named_wires(const JsonModule& mapped) {
    std::unordered_set<Net> alive{netlist::low, netlist::high};
    for (const JsonModule::Item& port : mapped.ports) alive.insert(port.nets.begin(), port.nets.end());
    for (const Part& part : mapped.parts) {
        for (const auto& [pin, nets] : part.cell.pins) alive.insert(nets.begin(), nets.end());
    }
    std::vector<netlist::Port> wires;
    std::unordered_set<std::string_view> names;
    for (const auto* items : {&mapped.ports, &mapped.wires}) {
        for (const JsonModule::Item& item : *items) {
            if (has(item.name, "$") && item.direction.empty()) continue;
            netlist::Bus nets = item.nets;
            std::ranges::replace_if(
                nets, [&](Net net) { return !alive.contains(net); }, no_net);
            if (std::ranges::count(nets, no_net) < std::ssize(nets) && names.insert(item.name).second)
                wires.push_back({item.name, std::move(nets)});
        }
    }
    return wires;
}

}  // namespace

Gates::Gates(std::string its_top, JsonModule mapped, const JsonModule* rtl, const FileNames& file_names)
    : top(std::move(its_top)), wires(named_wires(mapped)) {
    for (const JsonModule::Item& port : mapped.ports) {
        if (port.direction != "input" && port.direction != "output") {
            const auto wire = std::ranges::find(mapped.wires, port.name, &JsonModule::Item::name);
            const std::string place = wire == mapped.wires.end() ? "" : origin_of("", "", wire->src).place();
            throw Error(
                fmt::format("{}: {} is an inout port; split it into an input, an output and an enable.",
                            place.empty() ? top : file_names(place), in_quotes(port.name)));
        }
        if (port.nets.empty()) continue;
        (port.direction == "input" ? netlist.inputs : netlist.outputs).push_back({port.name, port.nets});
        if (port.direction == "output") is_signed.push_back(port.is_signed);
    }

    OriginSearch search(mapped);
    if (rtl != nullptr) {
        search.by_memories(*rtl);
        search.by_wires(*rtl);
    }
    search.by_readers();
    origins = std::move(search.origins);
    for (std::size_t at = 0; at < origins.size(); ++at) {
        origins[at].file = file_names(origins[at].file);
        netlist.cells.emplace_back(std::move(mapped.parts[at].cell)).source = origins[at].place();
    }
}

}  // namespace slicebank::verilog
