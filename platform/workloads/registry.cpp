#include "platform/workloads/registry.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include "platform/run/gpu/gpu_settings.hpp"
#include "platform/workloads/datapath/datapath.hpp"
#include "platform/workloads/dct/dct.hpp"
#include "platform/workloads/edges/edges.hpp"
#include "platform/workloads/hough/hough.hpp"
#include "platform/workloads/kinematics/kinematics.hpp"
#include "platform/workloads/lines/lines.hpp"
#include "platform/workloads/threshold/threshold.hpp"
#include "platform/workloads/traffic/traffic.hpp"
#include "platform/workloads/transpose/transpose.hpp"
#include "platform/workloads/verilog/verilog.hpp"

namespace slicebank {
namespace {

std::vector<Workload> with_shared_settings(std::vector<Workload> all) {
    for (Workload& workload : all) {
        if (!workload.runs_on(DeviceKind::gpu)) continue;
        for (const Parameter* parameter : {&gpu_settings::timing(), &gpu_settings::reuse()})
            workload.settings.push_back({parameter, DeviceKind::gpu, true});
    }
    return all;
}

}  // namespace

const std::vector<Workload>& workloads() {
    static const std::vector all = with_shared_settings(
        {hough::workload(), threshold::workload(), edges::workload(), kinematics::workload(), dct::workload(),
         lines::workload(), datapath::workload(), verilog::workload(), traffic::workload(),
         transpose::workload()});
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
