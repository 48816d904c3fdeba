#include <bit>
#include <random>

#include <gmock/gmock.h>

#include "models/gpu/ptx/texture/descriptor.hpp"
#include "tests/models/gpu/ptx/rig.hpp"

namespace slicebank::gpu::ptx::test {
namespace {

/// A kernel finds the handle of four by two words, 100 to 107, in `d`.
class Textured : public Rig {
public:
    explicit Textured(TextureDescriptor::Mark mark) {
        const std::array<std::uint32_t, 8> words{100, 101, 102, 103, 104, 105, 106, 107};
        descriptor = {mark, TextureDescriptor::Format::unsigned_integer, 1, 4, 1};
        descriptor.levels[0] = {memory.allocate(sizeof words), 16, {4, 2, 1}};
        std::memcpy(memory.at(descriptor.levels[0].address, sizeof words).data(), words.data(), sizeof words);
    }

    Words results(const std::string& body) {
        std::memcpy(memory.at(handle_, sizeof descriptor).data(), &descriptor, sizeof descriptor);
        return run({fmt::format("mov.u64 d, {}; {}", handle_, body)});
    }

    std::string fault_in(const std::string& body) {
        try {
            results(body);
        } catch (const Fault& fault) {
            return fault.what();
        }
        return "";
    }

    TextureDescriptor descriptor;

private:
    std::uint64_t handle_ = memory.allocate(sizeof descriptor);
};

TEST(Textures, EachLaneFetchesItsOwnTexel) {
    Textured rig(TextureDescriptor::Mark::texture);
    EXPECT_EQ(rig.results("tex.2d.v4.u32.s32 {r, r1, r2, r3}, [d, {t, 1}];"),
              per_thread([](unsigned t) { return 104 + t % 4; }));
    EXPECT_EQ(rig.results("setp.eq.u32 p, t, 5; @p tex.1d.v4.u32.f32 {r, _, _, _}, [d, {2.5}];"),
              per_thread([](unsigned t) { return t == 5 ? 102 : 0; }));
}

// Alpha is a share and no colour, so it is stored linearly.
TEST(Textures, SrgbConvertsTheColoursButNotAlpha) {
    Textured rig(TextureDescriptor::Mark::texture);
    rig.descriptor.channels = 4;
    rig.descriptor.channel_bytes = 1;
    rig.descriptor.reading = TextureDescriptor::Reading::srgb;
    std::memset(rig.memory.at(rig.descriptor.levels[0].address, 4).data(), 128, 4);
    const auto fetched = [&](const std::string& channels) {
        return std::bit_cast<float>(rig.results("tex.1d.v4.f32.s32 " + channels + ", [d, {0}];").front());
    };
    EXPECT_NEAR(fetched("{r1, r2, r, r3}"), 0.21586, 1e-4);
    EXPECT_NEAR(fetched("{r1, r2, r3, r}"), 128 / 255.0, 1e-4);
}

TEST(Textures, FaultsSayWhatIsWrong) {
    using testing::HasSubstr;
    Textured rig(TextureDescriptor::Mark::surface);
    EXPECT_THAT(rig.fault_in("tex.1d.v4.u32.s32 {r, _, _, _}, [d, {0}];"), HasSubstr("is no texture object"));
    EXPECT_THAT(rig.fault_in("mov.u64 d, 0; suld.b.1d.b32.trap r, [d, {0}];"),
                HasSubstr("0x0, which is no surface"));
    EXPECT_THAT(rig.fault_in("suld.b.2d.b32.zero r, [d, {2, 0}];"), HasSubstr("reads 4 bytes misaligned"));
    EXPECT_THAT(rig.fault_in("sust.b.2d.v2.b32.trap [d, {16, 1}], {t, t};"),
                HasSubstr("writes 8 bytes out of range, at (16, 1, 0) of a surface of 16 bytes by 2 by 1"));
    rig.memory.release(rig.descriptor.levels[0].address);
    EXPECT_THAT(rig.fault_in("suld.b.1d.b32.trap r, [d, {0}];"), HasSubstr("has been freed"));
}

/// A kernel can overwrite a descriptor, so none may lead the simulator astray.
TEST(Textures, ADamagedDescriptorGivesAFaultOrValues) {
    const std::array<std::string, 5> accesses{
        "tex.level.3d.v4.f32.f32 {r, _, _, _}, [d, {r1, r2, r1, r1}], r2;",
        "tex.grad.a2d.v4.f32.f32 {r, _, _, _}, [d, {r1, r2, r1, r1}], {r1, r2}, {r2, r2};",
        "tld4.a.acube.v4.u32.f32 {r, _, _, _}, [d, {r1, r2, r1, t}];",
        "suld.b.3d.v4.b32.clamp {r, _, _, _}, [d, {r1, r2, r2, r2}];",
        "sust.b.a1d.b8.zero [d, {r2, r1}], t;"};
    std::mt19937 random(17);
    int faults = 0;
    for (unsigned trial = 0; trial < 1000; ++trial) {
        const std::string& access = accesses.at(trial % accesses.size());
        Textured rig(access[0] == 't' ? TextureDescriptor::Mark::texture : TextureDescriptor::Mark::surface);
        const auto bytes = std::as_writable_bytes(std::span(&rig.descriptor, 1));
        for (int i = 0; i < 3; ++i)
            bytes[8 + random() % 64] = static_cast<std::byte>(random() >> random() % 32);
        const auto factor = random();
        const std::string start =
            fmt::format("mul.lo.u32 r1, t, {}; mul.lo.u32 r2, t, {};", random() << 4U, factor);
        faults += rig.fault_in(start + access).empty() ? 0 : 1;
    }
    EXPECT_GT(faults, 100);
    EXPECT_LT(faults, 900);
}

}  // namespace
}  // namespace slicebank::gpu::ptx::test
