#include "models/gpu/ahead/catalogue.hpp"

#include "models/gpu/ahead/record.hpp"
#include "models/gpu/memory/coalescer.hpp"
#include "models/gpu/memory/l1.hpp"

namespace slicebank::gpu {
namespace {

template <class Address>
WarpRequest<Address> request_of(const patterns::Pattern& pattern, std::uint64_t address, unsigned bytes) {
    WarpRequest<Address> request{{}, pattern.lanes, pattern.purpose.access, bytes};
    for (unsigned lane = 0; lane < warp_size; ++lane)
        request.addresses[lane] = static_cast<Address>(patterns::moved(address, pattern.offsets[lane]));
    return request;
}

void describe_shared(KnownAccess& known, const BankLayout& layout) {
    const std::uint32_t bytes = known.pattern.purpose.machine_bytes;
    SharedRequest request = request_of<std::uint32_t>(known.pattern, known.origin, bytes);
    for (std::uint32_t& address : request.addresses) address &= -bytes;
    known.in_banks = {request, layout};
    known.weight = Record::weight_if_known(request);
}

void describe_global(KnownAccess& known, unsigned tag_banks) {
    const GlobalRequest request =
        request_of<std::uint64_t>(known.pattern, known.origin, known.pattern.purpose.bytes);
    Lanes<memory::Sectors> room;
    const std::span<const memory::Sectors> lines = coalesce(request, room);
    const unsigned touched = sectors_in(lines);
    known.lines.assign(lines.begin(), lines.end());
    known.data_passes = l1_data_passes(request, lines.size(), tag_banks);
    known.use = {1, touched, ideal_sectors(request, touched)};
    known.weight = Record::weight_if_known(request);
}

}  // namespace

Catalogue::Catalogue(const Config& config) : config_(&config), phase_masks_(config.banks) {}

void Catalogue::begin(const ptx::Kernel& kernel) {
    if (buckets_.empty() || !known_.empty()) {
        latest_.assign(std::size_t{1} << latest_bits, {});
        buckets_.assign(std::size_t{1} << bucket_bits, {});
    }
    known_.clear();
    room_by_line_.assign(kernel.source_lines.size(), most_of_a_line);
}

[[gnu::noinline]] const KnownAccess* Catalogue::add(const patterns::Pattern& pattern, std::uint64_t address) {
    if (!pattern.is_regular || address % pattern.purpose.bytes != 0) return nullptr;
    --room_by_line_[pattern.purpose.source];
    KnownAccess& known = known_.emplace_back();
    known.pattern = pattern;
    known.origin = address;
    if (known.is_shared()) describe_shared(known, config_->banks);
    if (pattern.purpose.space == ptx::Space::global) describe_global(known, config_->memory.l1_tag_banks);
    return &known;
}

}  // namespace slicebank::gpu
