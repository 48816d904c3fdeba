// Textures, surfaces and arrays. The expected values are worked out by hand from the Programming Guide.
#include <cstring>
#include <vector>

#include "tests/platform/cuda/documented/checks.cuh"

// Under its own name it is deprecated, which would fail the build.
extern "C" cudaError_t copy_on_through_rows(void*, cudaArray_t, size_t, size_t, size_t,
                                            cudaMemcpyKind) asm("cudaMemcpyFromArray");

template <class Fetch, class Result>
__global__ void apply(Fetch fetch, Result* result) {
    *result = fetch();
}

/// What one thread gets.
template <class Result = float, class Fetch>
Result on_device(Fetch fetch) {
    static Result* const result = managed<Result>(1);
    apply<<<1, 1>>>(fetch, result);
    OK(cudaDeviceSynchronize());
    return *result;
}

template <class T>
void fill(cudaArray_t array, std::vector<T> values) {
    cudaMemcpy3DParms copy{};
    OK(cudaArrayGetInfo(nullptr, &copy.extent, nullptr, array));
    copy.extent = {copy.extent.width, std::max(copy.extent.height, 1UL), std::max(copy.extent.depth, 1UL)};
    copy.srcPtr = {values.data(), copy.extent.width * sizeof(T), copy.extent.width, copy.extent.height};
    copy.dstArray = array;
    OK(cudaMemcpy3D(&copy));
}

template <class T>
cudaResourceDesc array_of(std::vector<T> values, cudaExtent shape, unsigned flags = 0,
                          cudaChannelFormatDesc format = cudaCreateChannelDesc<T>()) {
    cudaResourceDesc resource{cudaResourceTypeArray};
    OK(cudaMalloc3DArray(&resource.res.array.array, &format, shape, flags));
    fill(resource.res.array.array, values);
    return resource;
}

cudaTextureDesc sampling(cudaTextureAddressMode mode, bool filters = false, bool is_normalised = false) {
    cudaTextureDesc how{{mode, mode, mode}, filters ? cudaFilterModeLinear : cudaFilterModePoint};
    how.normalizedCoords = is_normalised;
    how.borderColor[0] = -8;
    return how;
}

cudaTextureObject_t texture_of(const cudaResourceDesc& resource, const cudaTextureDesc& how = {}) {
    cudaTextureObject_t texture = 0;
    OK(cudaCreateTextureObject(&texture, &resource, &how, nullptr));
    return texture;
}

void check_addressing_and_filters() {
    const cudaResourceDesc row = array_of<float>({10, 20, 30, 40}, {4});
    const auto at = [&](const cudaTextureDesc& how, float x) {
        const cudaTextureObject_t texture = texture_of(row, how);
        return on_device([=] __device__ { return tex1D<float>(texture, x); });
    };
    CHECK(at({}, 1.99F) == 20 && at({}, -3) == 10 && at({}, 4) == 40);
    CHECK(at(sampling(cudaAddressModeBorder), 4) == -8 && at(sampling(cudaAddressModeBorder, true), 0) == 1);
    CHECK(at(sampling(cudaAddressModeWrap, false, true), 1.3F) == 20);
    CHECK(at(sampling(cudaAddressModeWrap, true, true), 0) == 25);
    CHECK(at(sampling(cudaAddressModeMirror, false, true), 1.3F) == 30);
    CHECK(at(sampling(cudaAddressModeMirror, false, true), -0.3F) == 20);
    CHECK(at(sampling(cudaAddressModeClamp, true), 1.75F) == 22.5F);
    CHECK(at(sampling(cudaAddressModeClamp, true), 0.6F) == 10 + 10 * 26 / 256.0F);

    const cudaTextureDesc linear = sampling(cudaAddressModeClamp, true);
    const auto square = texture_of(array_of<float>({1, 2, 4, 8}, {2, 2}, cudaArrayTextureGather), linear);
    const auto volume = texture_of(array_of<float>({0, 1, 2, 3, 4, 5, 6, 7}, {2, 2, 2}), linear);
    CHECK(on_device([=] __device__ { return tex2D<float>(square, 1, 0.75F); }) == 2.625F);
    CHECK(on_device([=] __device__ { return tex3D<float>(volume, 0.5F, 1.5F, 0.75F); }) == 3);
    const auto four = on_device<float4>([=] __device__ { return tex2Dgather<float4>(square, 1, 1); });
    CHECK(four.x == 4 && four.y == 8 && four.z == 2 && four.w == 1);
}

void check_layers_and_levels() {
    const auto layers = texture_of(array_of<int>({1, 2, 3, -4}, {1, 2, 2}, cudaArrayLayered));
    CHECK(on_device<int>([=] __device__ { return tex2DLayered<int>(layers, 0, 1, 7); }) == -4);
    std::vector<float> faces(24);
    for (size_t i = 0; i < faces.size(); ++i) faces[i] = i;
    const auto cube = texture_of(array_of(faces, {2, 2, 6}, cudaArrayCubemap));
    const auto towards = [&](float x, float y, float z) {
        return on_device([=] __device__ { return texCubemap<float>(cube, x, y, z); });
    };
    CHECK(towards(2, 1, -1) == 1 && towards(-2, -1, -1) == 6 && towards(1, 2, 1) == 11);
    CHECK(towards(1, -2, 1) == 13 && towards(-1, -1, 2) == 18 && towards(-1, 1, -2) == 21);

    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc resource{cudaResourceTypeMipmappedArray};
    cudaArray_t level = nullptr;
    OK(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, {4, 2}, 9));
    for (unsigned i = 0; i < 3; ++i) {
        OK(cudaGetMipmappedArrayLevel(&level, resource.res.mipmap.mipmap, i));
        fill(level, std::vector<float>(8, 100 * i));
    }
    FAILS(cudaFreeArray(level), cudaErrorInvalidValue);
    FAILS(cudaGetMipmappedArrayLevel(&level, resource.res.mipmap.mipmap, 3), cudaErrorInvalidValue);
    cudaTextureDesc how = sampling(cudaAddressModeClamp, true, true);
    how.mipmapFilterMode = cudaFilterModeLinear;
    how.maxMipmapLevelClamp = 1.5F;
    const auto mipmap = texture_of(resource, how);
    CHECK(on_device([=] __device__ { return tex2DLod<float>(mipmap, 0, 0, 0.25F); }) == 25);
    CHECK(on_device([=] __device__ { return tex2DLod<float>(mipmap, 0, 0, 2); }) == 150);
    CHECK(on_device([=] __device__ { return tex2DGrad<float>(mipmap, 0, 0, {0.5F, 0}, {0, 0.1F}); }) == 100);
    OK(cudaFreeMipmappedArray(resource.res.mipmap.mipmap));

    // Each level has all the layers, but half the depth of a volume.
    for (const unsigned flags : {cudaArrayDefault, cudaArrayLayered}) {
        cudaMipmappedArray_t levels = nullptr;
        cudaExtent extent{};
        OK(cudaMallocMipmappedArray(&levels, &format, {8, 4, 6}, 2, flags));
        OK(cudaGetMipmappedArrayLevel(&level, levels, 1));
        OK(cudaArrayGetInfo(nullptr, &extent, nullptr, level));
        CHECK(extent.width == 4 && extent.height == 2 && extent.depth == (flags == cudaArrayLayered ? 6 : 3));
        OK(cudaFreeMipmappedArray(levels));
    }
}

void check_formats_and_memory() {
    cudaTextureDesc scaled{};
    scaled.readMode = cudaReadModeNormalizedFloat;
    const cudaResourceDesc bytes = array_of<char2>({{-128, 127}}, {1});
    const auto pair = texture_of(bytes, scaled);
    const auto halves = texture_of(array_of<short>({0x3e00}, {1}, 0, cudaCreateChannelDescHalf()));
    const auto both = on_device<float2>([=] __device__ { return tex1D<float2>(pair, 0); });
    CHECK(both.x == -1 && both.y == 1 &&
          on_device([=] __device__ { return tex1D<float>(halves, 0); }) == 1.5F);

    int* numbers = managed<int>(64);
    for (int i = 0; i < 64; ++i) numbers[i] = i + 1;
    cudaResourceDesc resource{cudaResourceTypePitch2D};
    resource.res.pitch2D = {numbers, cudaCreateChannelDesc<int>(), 3, 2, 32};
    const auto rows = texture_of(resource);
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {numbers, cudaCreateChannelDesc<int2>(), 80};
    const auto plain = texture_of(resource);
    CHECK(on_device<int>([=] __device__ { return tex2D<int>(rows, 9, 1); }) == 11);
    CHECK(on_device<int>(
              [=] __device__ { return tex1Dfetch<int2>(plain, 9).y - tex1Dfetch<int2>(plain, 10).x; }) == 20);
    const auto sum = [=] __device__ {
        int total = 0;
        for (int i = 0; i < numbers[4]; ++i) total += tex1Dfetch<int2>(plain, i).x;
        return total;
    };
    CHECK(on_device<int>(sum) == 25 && on_device<int>(sum) == 25);
    numbers[2] = 103;
    CHECK(on_device<int>(sum) == 125);

    cudaTextureObject_t none = 0;
    cudaArray_t array = nullptr;
    const cudaTextureDesc linear = sampling(cudaAddressModeClamp, true);
    const cudaChannelFormatDesc three = cudaCreateChannelDesc(8, 8, 8, 0, cudaChannelFormatKindUnsigned);
    FAILS(cudaCreateTextureObject(&none, &bytes, &linear, nullptr), cudaErrorInvalidFilterSetting);
    resource.res.linear.devPtr = numbers + 2;
    FAILS(cudaCreateTextureObject(&none, &resource, &scaled, nullptr), cudaErrorInvalidValue);
    FAILS(cudaMallocArray(&array, &three, 4), cudaErrorInvalidChannelDescriptor);
    OK(cudaGetTextureObjectResourceDesc(&resource, plain));
    CHECK(resource.res.linear.devPtr == numbers && resource.res.linear.sizeInBytes == 80);
    OK(cudaDestroyTextureObject(plain));
    FAILS(cudaDestroyTextureObject(plain), cudaErrorInvalidValue);
}

__global__ void transpose(cudaSurfaceObject_t surface) {
    const auto value = surf2Dread<short>(surface, 2 * threadIdx.x, threadIdx.y, cudaBoundaryModeClamp);
    __syncthreads();
    surf2Dwrite(value, surface, 2 * threadIdx.y, threadIdx.x, cudaBoundaryModeZero);
}

void check_surfaces() {
    const cudaResourceDesc resource = array_of<short>({1, 2, 3, 4, 5, 6}, {3, 2}, cudaArraySurfaceLoadStore);
    const cudaArray_t array = resource.res.array.array;
    cudaSurfaceObject_t surface = 0;
    short got[6] = {};
    const short expected[6] = {1, 4, 4, 2, 5, 5};
    OK(cudaCreateSurfaceObject(&surface, &resource));
    transpose<<<1, dim3(4, 4)>>>(surface);
    OK(cudaMemcpy2DFromArray(got, 6, array, 0, 0, 6, 2, cudaMemcpyDeviceToHost));
    CHECK(std::memcmp(got, expected, sizeof got) == 0);
    OK(copy_on_through_rows(got, array, 4, 0, 6, cudaMemcpyDeviceToHost));
    CHECK(std::memcmp(got, expected + 2, 6) == 0);
    FAILS(cudaMemcpy2DToArray(array, 2, 0, got, 6, 6, 1, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
    FAILS(cudaDestroyTextureObject(surface), cudaErrorInvalidValue);

    apply<<<1, 1>>>([=] __device__ { return surf2Dread<short>(surface, 0, 2); }, managed<short>(1));
    CHECK(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
}

int main() {
    check_addressing_and_filters();
    check_layers_and_levels();
    check_formats_and_memory();
    check_surfaces();
    return verdict();
}
