#include "slicebank/workloads/workload.hpp"

#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include "slicebank/workloads/datapath/datapath.hpp"
#include "slicebank/workloads/dct/dct.hpp"
#include "slicebank/workloads/edges/edges.hpp"
#include "slicebank/workloads/hough/hough.hpp"
#include "slicebank/workloads/kinematics/kinematics.hpp"
#include "slicebank/workloads/lines/lines.hpp"
#include "slicebank/workloads/threshold/threshold.hpp"
#include "slicebank/workloads/traffic/traffic.hpp"
#include "slicebank/workloads/transpose/transpose.hpp"

namespace slicebank {

bool Workload::runs_on(DeviceKind kind) const {
    return std::ranges::any_of(mappings, [&](DeviceKind mapping) { return applies(mapping, kind); });
}

std::vector<std::string> Workload::devices() const {
    std::vector<std::string> names = Device::names();
    std::erase_if(names, [&](const std::string& device) { return !runs_on(Device::load(device).kind()); });
    return names;
}

const std::vector<Workload>& workloads() {
    static const std::vector all{hough::workload(),      threshold::workload(), edges::workload(),
                                 kinematics::workload(), dct::workload(),       lines::workload(),
                                 datapath::workload(),   traffic::workload(),   transpose::workload()};
    return all;
}

const Workload& find_workload(std::string_view name) {
    std::vector<std::string> names;
    for (const Workload& workload : workloads()) {
        if (boost::iequals(workload.name, name)) return workload;
        names.push_back(workload.name);
    }
    throw Error(fmt::format("there is no workload {}; {} See 'slicebank list'.", in_quotes(name),
                            suggest(name, names)));
}

}  // namespace slicebank
