// Matrix products: plain, in batches of pointers, and in batches at a stride.
#include <algorithm>
#include <array>

#include "platform/cuda/blas/blas.hpp"
#include "platform/cuda/blas/product.hpp"
#include "platform/cuda/client/streams.hpp"

namespace slicebank::cudart::blas {
namespace {

/// The types of alpha and beta, of A and B, and of C.
using Types = std::array<Type, 3>;

/// From the table under cublasGemmEx in cuBLAS's manual.
constexpr auto supported_types = std::to_array<Types>({
    {Type::f16, Type::f16, Type::f16},
    {Type::s32, Type::s8, Type::s32},
    {Type::f32, Type::bf16, Type::bf16},
    {Type::f32, Type::f16, Type::f16},
    {Type::f32, Type::s8, Type::f32},
    {Type::f32, Type::bf16, Type::f32},
    {Type::f32, Type::f16, Type::f32},
    {Type::f32, Type::f32, Type::f32},
    {Type::c32, Type::c32, Type::c32},
    {Type::f64, Type::f64, Type::f64},
    {Type::c64, Type::c64, Type::c64},
});

/// Of alpha and beta, by cublasComputeType_t. Older programs give a cudaDataType.
Type scale_type(int computation, Type result) {
    switch (computation) {
        case 64:
        case 65: return Type::f16;
        case 72:
        case 73: return Type::s32;
        case 70:
        case 71:
        case 79: return result == Type::c64 ? Type::c64 : Type::f64;
        case 68:
        case 69:
        case 74:
        case 75:
        case 77:
        case 78: return result == Type::c32 ? Type::c32 : Type::f32;
        default: return static_cast<Type>(computation);
    }
}

struct Sizes {
    int m, n, k;
    int batch = 1;
    bool has_pointers = false;
};

struct Scales {
    const void* alpha;
    const void* beta;
    Type type;
};

void check(const Product& product, const Scales& scales) {
    const auto& [m, n, k, a, b, c, batch, has_pointers] = product;
    require(std::min({m, n, k, batch}) >= 0 && std::max(a.operation, b.operation) <= Operation::adjoint);
    require(a.leading >= std::max(a.operation == Operation::none ? m : k, 1) &&
            b.leading >= std::max(b.operation == Operation::none ? k : n, 1) && c.leading >= std::max(m, 1));
    require(scales.alpha != nullptr && scales.beta != nullptr);
    require(a.type == b.type && std::ranges::count(supported_types, Types{scales.type, a.type, c.type}) != 0,
            Status::not_supported);
}

/// On a card, a bad address would be a fault of one of cuBLAS's kernels.
template <class Body>
Status as_kernel(const Client& client, const std::string& name, Body body) {
    try {
        body();
        return Status::success;
    } catch (const Failure&) {
        client.connection.ask(Call::note, name +
                                              " was given a matrix or a scale that lies outside the device's "
                                              "allocations. The program sees cudaErrorIllegalAddress.");
        return Status::illegal_address;
    }
}

Result multiply(const char* name, Handle handle, Sizes sizes, const Matrix& a, const Matrix& b,
                const Matrix& c, const Scales& scales) {
    const Product product{sizes.m, sizes.n, sizes.k, a, b, c, sizes.batch, sizes.has_pointers};
    return serve([&](Client& caller) {
        const Context context = contexts()[handle];
        check(product, scales);
        if (product.m == 0 || product.n == 0 || product.batch == 0) return;
        // Scales on the host are read at the call, and those on the device in the stream's order.
        const bool on_device = context.pointer_mode != 0;
        const auto scale_at = [=](const Client& client, const void* place) {
            return number_at(client.memory.reach(place, bytes_of(scales.type), on_device), scales.type);
        };
        const Number alpha = on_device ? 0 : scale_at(caller, scales.alpha);
        const Number beta = on_device ? 0 : scale_at(caller, scales.beta);
        submit(caller, context.stream,
               LibraryCall{name, [=](const Client& client) {
                               return as_kernel(client, name, [&] {
                                   compute(client, product,
                                           on_device ? scale_at(client, scales.alpha) : alpha,
                                           on_device ? scale_at(client, scales.beta) : beta);
                               });
                           }});
    });
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are cuBLAS's
extern "C" {

Result cublasGemmEx(Handle handle, Operation op_a, Operation op_b, int m, int n, int k, const void* alpha,
                    const void* a, Type a_type, int lda, const void* b, Type b_type, int ldb,
                    const void* beta, void* c, Type c_type, int ldc, int computation) {
    return multiply("cublasGemmEx", handle, {m, n, k}, {a, a_type, lda, 0, op_a}, {b, b_type, ldb, 0, op_b},
                    {c, c_type, ldc}, {alpha, beta, scale_type(computation, c_type)});
}

Result cublasHgemm(Handle handle, Operation op_a, Operation op_b, int m, int n, int k, const void* alpha,
                   const void* a, int lda, const void* b, int ldb, const void* beta, void* c, int ldc) {
    return multiply("cublasHgemm", handle, {m, n, k}, {a, Type::f16, lda, 0, op_a},
                    {b, Type::f16, ldb, 0, op_b}, {c, Type::f16, ldc}, {alpha, beta, Type::f16});
}

Result cublasSgemm_v2(Handle handle, Operation op_a, Operation op_b, int m, int n, int k, const void* alpha,
                      const void* a, int lda, const void* b, int ldb, const void* beta, void* c, int ldc) {
    return multiply("cublasSgemm", handle, {m, n, k}, {a, Type::f32, lda, 0, op_a},
                    {b, Type::f32, ldb, 0, op_b}, {c, Type::f32, ldc}, {alpha, beta, Type::f32});
}

Result cublasDgemm_v2(Handle handle, Operation op_a, Operation op_b, int m, int n, int k, const void* alpha,
                      const void* a, int lda, const void* b, int ldb, const void* beta, void* c, int ldc) {
    return multiply("cublasDgemm", handle, {m, n, k}, {a, Type::f64, lda, 0, op_a},
                    {b, Type::f64, ldb, 0, op_b}, {c, Type::f64, ldc}, {alpha, beta, Type::f64});
}

Result cublasCgemm_v2(Handle handle, Operation op_a, Operation op_b, int m, int n, int k, const void* alpha,
                      const void* a, int lda, const void* b, int ldb, const void* beta, void* c, int ldc) {
    return multiply("cublasCgemm", handle, {m, n, k}, {a, Type::c32, lda, 0, op_a},
                    {b, Type::c32, ldb, 0, op_b}, {c, Type::c32, ldc}, {alpha, beta, Type::c32});
}

Result cublasZgemm_v2(Handle handle, Operation op_a, Operation op_b, int m, int n, int k, const void* alpha,
                      const void* a, int lda, const void* b, int ldb, const void* beta, void* c, int ldc) {
    return multiply("cublasZgemm", handle, {m, n, k}, {a, Type::c64, lda, 0, op_a},
                    {b, Type::c64, ldb, 0, op_b}, {c, Type::c64, ldc}, {alpha, beta, Type::c64});
}

Result cublasGemmBatchedEx(Handle handle, Operation op_a, Operation op_b, int m, int n, int k,
                           const void* alpha, const void* a, Type a_type, int lda, const void* b, Type b_type,
                           int ldb, const void* beta, const void* c, Type c_type, int ldc, int batch,
                           int computation) {
    return multiply("cublasGemmBatchedEx", handle, {m, n, k, batch, true}, {a, a_type, lda, 0, op_a},
                    {b, b_type, ldb, 0, op_b}, {c, c_type, ldc},
                    {alpha, beta, scale_type(computation, c_type)});
}

Result cublasHgemmBatched(Handle handle, Operation op_a, Operation op_b, int m, int n, int k,
                          const void* alpha, const void* a, int lda, const void* b, int ldb, const void* beta,
                          const void* c, int ldc, int batch) {
    return multiply("cublasHgemmBatched", handle, {m, n, k, batch, true}, {a, Type::f16, lda, 0, op_a},
                    {b, Type::f16, ldb, 0, op_b}, {c, Type::f16, ldc}, {alpha, beta, Type::f16});
}

Result cublasSgemmBatched(Handle handle, Operation op_a, Operation op_b, int m, int n, int k,
                          const void* alpha, const void* a, int lda, const void* b, int ldb, const void* beta,
                          const void* c, int ldc, int batch) {
    return multiply("cublasSgemmBatched", handle, {m, n, k, batch, true}, {a, Type::f32, lda, 0, op_a},
                    {b, Type::f32, ldb, 0, op_b}, {c, Type::f32, ldc}, {alpha, beta, Type::f32});
}

Result cublasDgemmBatched(Handle handle, Operation op_a, Operation op_b, int m, int n, int k,
                          const void* alpha, const void* a, int lda, const void* b, int ldb, const void* beta,
                          const void* c, int ldc, int batch) {
    return multiply("cublasDgemmBatched", handle, {m, n, k, batch, true}, {a, Type::f64, lda, 0, op_a},
                    {b, Type::f64, ldb, 0, op_b}, {c, Type::f64, ldc}, {alpha, beta, Type::f64});
}

Result cublasCgemmBatched(Handle handle, Operation op_a, Operation op_b, int m, int n, int k,
                          const void* alpha, const void* a, int lda, const void* b, int ldb, const void* beta,
                          const void* c, int ldc, int batch) {
    return multiply("cublasCgemmBatched", handle, {m, n, k, batch, true}, {a, Type::c32, lda, 0, op_a},
                    {b, Type::c32, ldb, 0, op_b}, {c, Type::c32, ldc}, {alpha, beta, Type::c32});
}

Result cublasZgemmBatched(Handle handle, Operation op_a, Operation op_b, int m, int n, int k,
                          const void* alpha, const void* a, int lda, const void* b, int ldb, const void* beta,
                          const void* c, int ldc, int batch) {
    return multiply("cublasZgemmBatched", handle, {m, n, k, batch, true}, {a, Type::c64, lda, 0, op_a},
                    {b, Type::c64, ldb, 0, op_b}, {c, Type::c64, ldc}, {alpha, beta, Type::c64});
}

Result cublasGemmStridedBatchedEx(Handle handle, Operation op_a, Operation op_b, int m, int n, int k,
                                  const void* alpha, const void* a, Type a_type, int lda,
                                  std::int64_t a_stride, const void* b, Type b_type, int ldb,
                                  std::int64_t b_stride, const void* beta, void* c, Type c_type, int ldc,
                                  std::int64_t c_stride, int batch, int computation) {
    return multiply("cublasGemmStridedBatchedEx", handle, {m, n, k, batch}, {a, a_type, lda, a_stride, op_a},
                    {b, b_type, ldb, b_stride, op_b}, {c, c_type, ldc, c_stride},
                    {alpha, beta, scale_type(computation, c_type)});
}

Result cublasHgemmStridedBatched(Handle handle, Operation op_a, Operation op_b, int m, int n, int k,
                                 const void* alpha, const void* a, int lda, std::int64_t a_stride,
                                 const void* b, int ldb, std::int64_t b_stride, const void* beta, void* c,
                                 int ldc, std::int64_t c_stride, int batch) {
    return multiply("cublasHgemmStridedBatched", handle, {m, n, k, batch},
                    {a, Type::f16, lda, a_stride, op_a}, {b, Type::f16, ldb, b_stride, op_b},
                    {c, Type::f16, ldc, c_stride}, {alpha, beta, Type::f16});
}

Result cublasSgemmStridedBatched(Handle handle, Operation op_a, Operation op_b, int m, int n, int k,
                                 const void* alpha, const void* a, int lda, std::int64_t a_stride,
                                 const void* b, int ldb, std::int64_t b_stride, const void* beta, void* c,
                                 int ldc, std::int64_t c_stride, int batch) {
    return multiply("cublasSgemmStridedBatched", handle, {m, n, k, batch},
                    {a, Type::f32, lda, a_stride, op_a}, {b, Type::f32, ldb, b_stride, op_b},
                    {c, Type::f32, ldc, c_stride}, {alpha, beta, Type::f32});
}

Result cublasDgemmStridedBatched(Handle handle, Operation op_a, Operation op_b, int m, int n, int k,
                                 const void* alpha, const void* a, int lda, std::int64_t a_stride,
                                 const void* b, int ldb, std::int64_t b_stride, const void* beta, void* c,
                                 int ldc, std::int64_t c_stride, int batch) {
    return multiply("cublasDgemmStridedBatched", handle, {m, n, k, batch},
                    {a, Type::f64, lda, a_stride, op_a}, {b, Type::f64, ldb, b_stride, op_b},
                    {c, Type::f64, ldc, c_stride}, {alpha, beta, Type::f64});
}

Result cublasCgemmStridedBatched(Handle handle, Operation op_a, Operation op_b, int m, int n, int k,
                                 const void* alpha, const void* a, int lda, std::int64_t a_stride,
                                 const void* b, int ldb, std::int64_t b_stride, const void* beta, void* c,
                                 int ldc, std::int64_t c_stride, int batch) {
    return multiply("cublasCgemmStridedBatched", handle, {m, n, k, batch},
                    {a, Type::c32, lda, a_stride, op_a}, {b, Type::c32, ldb, b_stride, op_b},
                    {c, Type::c32, ldc, c_stride}, {alpha, beta, Type::c32});
}

Result cublasZgemmStridedBatched(Handle handle, Operation op_a, Operation op_b, int m, int n, int k,
                                 const void* alpha, const void* a, int lda, std::int64_t a_stride,
                                 const void* b, int ldb, std::int64_t b_stride, const void* beta, void* c,
                                 int ldc, std::int64_t c_stride, int batch) {
    return multiply("cublasZgemmStridedBatched", handle, {m, n, k, batch},
                    {a, Type::c64, lda, a_stride, op_a}, {b, Type::c64, ldb, b_stride, op_b},
                    {c, Type::c64, ldc, c_stride}, {alpha, beta, Type::c64});
}

Result cublasSgemmEx(Handle handle, Operation op_a, Operation op_b, int m, int n, int k, const void* alpha,
                     const void* a, Type a_type, int lda, const void* b, Type b_type, int ldb,
                     const void* beta, void* c, Type c_type, int ldc) {
    return multiply("cublasSgemmEx", handle, {m, n, k}, {a, a_type, lda, 0, op_a}, {b, b_type, ldb, 0, op_b},
                    {c, c_type, ldc}, {alpha, beta, Type::f32});
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace slicebank::cudart::blas
