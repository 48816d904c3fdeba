// tensormap.replace and tensormap.cp_fenceproxy, with which a kernel makes tensor maps of its own.
#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "models/gpu/ptx/asynchronous/asynchronous.hpp"
#include "models/gpu/ptx/asynchronous/tensor_map.hpp"
#include "models/gpu/ptx/semantics/addresses.hpp"
#include "models/gpu/ptx/state/block.hpp"

namespace slicebank::gpu::ptx {
namespace {

struct MapField {
    std::string_view name;
    /// 0 if it is not one for each dimension.
    unsigned count;
    void (*set)(TensorMap&, std::size_t dimension, std::uint64_t value);
};

constexpr std::uint8_t as_byte(std::uint64_t value) {
    return static_cast<std::uint8_t>(std::min<std::uint64_t>(value, 255));
}

/// PTX numbers three of the types otherwise than the driver.
constexpr TensorMap::Element element_numbered(std::uint64_t value) {
    return static_cast<TensorMap::Element>(as_byte(value == 8                  ? 10
                                                   : value == 9 || value == 10 ? value - 1
                                                                               : value));
}

// NOLINTBEGIN(readability-named-parameter)
constexpr auto map_fields = std::to_array<MapField>({
    {"global_address", 0, [](TensorMap& map, std::size_t, std::uint64_t value) { map.address = value; }},
    {"rank", 0, [](TensorMap& map, std::size_t, std::uint64_t value) { map.rank = as_byte(value + 1); }},
    {"box_dim", 5,
     [](TensorMap& map, std::size_t i, std::uint64_t value) {
         map.box[i] = static_cast<std::uint32_t>(value);
     }},
    {"global_dim", 5, [](TensorMap& map, std::size_t i, std::uint64_t value) { map.sizes[i] = value; }},
    {"global_stride", 4, [](TensorMap& map, std::size_t i, std::uint64_t value) { map.strides[i] = value; }},
    {"element_stride", 5,
     [](TensorMap& map, std::size_t i, std::uint64_t value) { map.element_strides[i] = as_byte(value); }},
    {"elemtype", 0,
     [](TensorMap& map, std::size_t, std::uint64_t value) { map.element = element_numbered(value); }},
    {"interleave_layout", 0,
     [](TensorMap& map, std::size_t, std::uint64_t value) { map.interleave = as_byte(value); }},
    {"swizzle_mode", 0,
     [](TensorMap& map, std::size_t, std::uint64_t value) { map.swizzle = as_byte(value); }},
    {"fill_mode", 0,
     [](TensorMap& map, std::size_t, std::uint64_t value) { map.fills_with_nan = as_byte(value); }},
});
// NOLINTEND(readability-named-parameter)

struct MapChange {
    Address target;
    /// Of a copy.
    Address source;
    const MapField* field = nullptr;
    std::size_t dimension = 0;
};

void replace_field(Execution& execution) {
    const auto& change = execution.instruction.planned<MapChange>();
    execution.traffic.clear();
    for_each_lane(execution.lanes, [&](unsigned lane) {
        std::byte* const bytes = change.target.bytes(execution, lane, sizeof(TensorMap)).data();
        TensorMap map;
        std::memcpy(&map, bytes, sizeof map);
        const Operand& value = execution.operand(1);
        change.field->set(map, change.dimension,
                          value.type.extend(execution.warp.registers.get(value, lane)));
        std::memcpy(bytes, &map, sizeof map);
    });
}

void publish_map(Execution& execution) {
    const auto& change = execution.instruction.planned<MapChange>();
    execution.traffic.clear();
    const unsigned lane = execution.first_lane();
    std::ranges::copy(change.source.bytes(execution, lane, sizeof(TensorMap)),
                      change.target.bytes(execution, lane, sizeof(TensorMap)).begin());
    if (const auto& watcher = execution.warp.block.watcher)
        watcher->access(execution, lane, Space::global, Access::store,
                        {change.target.of(execution, lane), sizeof(TensorMap)});
}

void decode_replacement(Decoding& decoding, MapChange& change) {
    change.field =
        std::ranges::find_if(map_fields, [&](const MapField& field) { return decoding.take(field.name); });
    if (change.field == map_fields.end()) decoding.refuse();
    const Type type = decoding.take_type();
    if (type.bytes() < 4) decoding.refuse();
    change.target =
        Address(decoding, {.space = take_next_space(decoding), .access = Access::store, .bytes = 64});
    if (change.field->count != 0) {
        const Term& dimension = decoding.take_term();
        change.dimension = dimension.number.bits;
        if (dimension.kind != Term::Kind::number || change.dimension >= change.field->count)
            decoding.fail("names no dimension that a tensor map has");
    }
    decoding.read(decoding.take_term(), type);
}

}  // namespace

bool decode_tensor_map_change(Decoding& decoding) {
    MapChange change;
    Instruction& instruction = decoding.instruction;
    if (decoding.is("tensormap.replace.tile.b1024")) {
        decode_replacement(decoding, change);
        instruction.behaviour = replace_field;
    } else if (decoding.is(
                   "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.sync.aligned")) {
        decoding.take_one_of({"cta", "cluster", "gpu", "sys"});
        change.target = Address(decoding, {.space = Space::global, .access = Access::store, .bytes = 64});
        change.source = Address(decoding, {.space = Space::shared, .bytes = 64});
        if (decoding.take_term().number.bits != sizeof(TensorMap)) decoding.fail("copies 128 bytes");
        instruction.behaviour = publish_map;
    } else {
        return false;
    }
    decoding.require_capability(90);
    instruction.reference = {.space = change.target.reference.space, .access = Access::store};
    instruction.unit = Unit::memory;
    instruction.plan = std::make_shared<MapChange>(change);
    return true;
}

}  // namespace slicebank::gpu::ptx
