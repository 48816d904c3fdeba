#include "platform/cuda/client/properties.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace slicebank::cudart {
namespace {

constexpr std::size_t wide = sizeof(std::size_t);

/// cudaDeviceProp has these side by side. CUDA 13 dropped the third.
void add_texture_limits(std::vector<Property>& properties) {
    using Limits = TextureLimits;
    constexpr std::int64_t side = Limits::side;
    constexpr std::int64_t cube_layers = Limits::layers / 6 * 6;
    constexpr int linear_width = 69;
    // clang-format off
    constexpr auto limits = std::to_array<std::pair<int, std::int64_t>>({
        {21, Limits::width}, {77, side}, {linear_width, Limits::linear_width},         // maxTexture1D...
        {22, Limits::width}, {23, Limits::height}, {73, side}, {74, side},             // maxTexture2D, 2DMipmap
        {70, Limits::width}, {71, Limits::linear_height}, {72, Limits::pitch},         // maxTexture2DLinear
        {45, side}, {46, side},                                                        // maxTexture2DGather
        {24, Limits::volume}, {25, Limits::volume}, {26, Limits::volume},              // maxTexture3D
        {47, Limits::volume / 2}, {48, Limits::volume / 2}, {49, 2 * Limits::volume},  // maxTexture3DAlt
        {52, side}, {42, side}, {43, Limits::layers},                // maxTextureCubemap, 1DLayered
        {27, side}, {28, side}, {29, Limits::layers},                // maxTexture2DLayered
        {53, side}, {54, cube_layers},                               // maxTextureCubemapLayered
        {55, side}, {56, Limits::width}, {57, Limits::height},       // maxSurface1D, 2D
        {58, Limits::volume}, {59, Limits::volume}, {60, Limits::volume},              // maxSurface3D
        {61, side}, {62, Limits::layers}, {63, side}, {64, side}, {65, Limits::layers},  // 1DLayered, 2DLayered
        {66, side}, {67, side}, {68, cube_layers},                   // maxSurfaceCubemap, CubemapLayered
    });
    // clang-format on
    std::size_t in_12 = 408;
    std::size_t in_13 = 396;
    for (const auto& [attribute, value] : limits) {
        properties.push_back({attribute, {in_12, attribute == linear_width ? 0 : in_13}, value});
        in_12 += sizeof(std::int32_t);
        if (attribute != linear_width) in_13 += sizeof(std::int32_t);
    }
}

}  // namespace

std::int64_t uuid_of(const DeviceFacts& device) {
    return static_cast<std::int64_t>(std::hash<std::string_view>{}(device.name.data()));
}

std::vector<Property> properties_of(const DeviceFacts& device) {
    constexpr int none = 0;
    std::vector<Property> properties{
        {none, {256, 256}, uuid_of(device), wide},               // uuid
        {none, {288, 288}, device.dram_bytes, wide},             // totalGlobalMem
        {8, {296, 296}, device.usual_shared_bytes, wide},        // sharedMemPerBlock
        {12, {304, 304}, device.registers},                      // regsPerBlock
        {10, {308, 308}, 32},                                    // warpSize
        {11, {312, 312}, 0x7fff'ffff, wide},                     // memPitch
        {1, {320, 320}, device.threads_per_block},               // maxThreadsPerBlock
        {2, {324, 324}, device.threads_per_block},               // maxThreadsDim[0]
        {3, {328, 328}, device.threads_per_block},               // maxThreadsDim[1]
        {4, {332, 332}, 64},                                     // maxThreadsDim[2]
        {5, {336, 336}, device.grid_width},                      // maxGridSize[0]
        {6, {340, 340}, 65'535},                                 // maxGridSize[1]
        {7, {344, 344}, 65'535},                                 // maxGridSize[2]
        {13, {348, 0}, device.clock_khz},                        // clockRate
        {9, {352, 352}, 65'536, wide},                           // totalConstMem
        {75, {360, 360}, device.major},                          // major
        {76, {364, 364}, device.minor},                          // minor
        {14, {368, 368}, TextureLimits::alignment, wide},        // textureAlignment
        {51, {376, 376}, TextureLimits::pitch_alignment, wide},  // texturePitchAlignment
        {15, {384, 0}, 1},                                       // deviceOverlap
        {16, {388, 384}, device.multiprocessors},                // multiProcessorCount
        {19, {400, 392}, 1},                                     // canMapHostMemory
        {30, {568, 552}, TextureLimits::alignment, wide},        // surfaceAlignment
        {31, {576, 560}, device.major >= 2 ? 1 : 0},             // concurrentKernels
        {33, {584, 568}, 1},                                     // pciBusID
        {40, {600, 584}, 2},                                     // asyncEngineCount
        {41, {604, 588}, 1},                                     // unifiedAddressing
        {36, {608, 0}, device.dram_clock_khz},                   // memoryClockRate
        {37, {612, 592}, device.dram_bus_bits},                  // memoryBusWidth
        {38, {616, 596}, device.l2_bytes},                       // l2CacheSize
        {39, {624, 604}, 32 * device.warps},                     // maxThreadsPerMultiProcessor
        {78, {628, 608}, 1},                                     // streamPrioritiesSupported
        {79, {632, 612}, device.l1_holds_global},                // globalL1CacheSupported
        {80, {636, 616}, 1},                                     // localL1CacheSupported
        {81, {640, 624}, device.shared_bytes, wide},             // sharedMemPerMultiprocessor
        {82, {648, 632}, device.registers},                      // regsPerMultiprocessor
        {83, {652, 636}, 1},                                     // managedMemory
        {87, {668, 0}, device.float32_over_float64},             // singleToDoublePrecisionPerfRatio
        {89, {676, 656}, 1},                                     // concurrentManagedAccess
        {90, {680, 660}, device.major >= 6 ? 1 : 0},             // computePreemptionSupported
        {95, {688, 668}, 1},                                     // cooperativeLaunch
        {97, {696, 672}, device.shared_bytes_per_block, wide},   // sharedMemPerBlockOptin
        {106, {712, 688}, device.blocks},                        // maxBlocksPerMultiProcessor
        {111, {720, 696}, device.shared_reserved, wide},         // reservedSharedMemPerBlock
        {99, {728, 704}, 1},                                     // hostRegisterSupported
        {115, {744, 720}, 1},                                    // memoryPoolsSupported
        {126, {0, 0}, 1},                                        // memSyncDomainCount
    };
    add_texture_limits(properties);
    return properties;
}

std::int64_t attribute_of(const DeviceFacts& device, int attribute) {
    constexpr int attributes = 256;
    require(attribute > 0 && attribute < attributes);
    const std::vector<Property> properties = properties_of(device);
    const auto found = std::ranges::find(properties, attribute, &Property::attribute);
    return found == properties.end() ? 0 : found->value;
}

}  // namespace slicebank::cudart
