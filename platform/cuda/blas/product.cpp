#include "platform/cuda/blas/product.hpp"

#include <Eigen/Core>
#include <cmath>
#include <cstring>

namespace slicebank::cudart::blas {
namespace {

bool is_complex(Type type) {
    return type == Type::c32 || type == Type::c64;
}

template <class T>
T value_at(const void* place) {
    T value;
    std::memcpy(static_cast<void*>(&value), place, sizeof value);
    return value;
}

void put_number(std::byte* place, Type type, Number number) {
    const auto put = [&](auto value) { std::memcpy(place, &value, sizeof value); };
    const auto single = static_cast<float>(number.real());
    switch (type) {
        case Type::f64: return put(number.real());
        case Type::f16: return put(Eigen::half(single));
        case Type::bf16: return put(Eigen::bfloat16(single));
        case Type::c32: return put(std::complex<float>(number));
        case Type::c64: return put(number);
        case Type::s32: return put(static_cast<std::int32_t>(std::llround(number.real())));
        default: return put(single);
    }
}

/// One matrix of a batch, as its operation makes it.
class View {
public:
    View(const Client& client, const Product& product, const Matrix& matrix, int index, int rows, int columns)
        : type_(matrix.type),
          row_step_(bytes_of(type_)),
          column_step_(row_step_ * static_cast<std::size_t>(matrix.leading)) {
        const auto nth = static_cast<std::size_t>(index);
        const std::uint64_t start = address_of(matrix.first);
        const std::uint64_t address =
            product.has_pointers
                ? value_at<std::uint64_t>(client.memory.reach(pointer_to(start + 8 * nth), 8, true))
                : start + nth * static_cast<std::size_t>(matrix.stride) * bytes_of(type_);
        if (matrix.operation != Operation::none) std::swap(row_step_, column_step_);
        // Each term of an offset then stays below 2^63.
        require(std::log2(rows) + std::log2(row_step_) < 62 &&
                std::log2(columns) + std::log2(column_step_) < 62);
        address_ = address;
        first_ = client.memory.reach(pointer_to(address), offset_of(rows - 1, columns - 1) + bytes_of(type_),
                                     true);
    }

    Number operator()(Eigen::Index row, Eigen::Index column) const {
        return number_at(first_ + offset_of(row, column), type_);
    }
    void set(Eigen::Index row, Eigen::Index column, Number number) const {
        put_number(first_ + offset_of(row, column), type_, number);
    }

    /// Once all have been set.
    void note_writes(const Client& client, int rows, int columns) const {
        const bool by_columns = row_step_ == bytes_of(type_);
        for (int line = 0; line < (by_columns ? columns : rows); ++line) {
            client.memory.note_write(
                pointer_to(address_ + (by_columns ? offset_of(0, line) : offset_of(line, 0))), nullptr,
                static_cast<std::size_t>(by_columns ? rows : columns) * bytes_of(type_));
        }
    }

private:
    std::size_t offset_of(Eigen::Index row, Eigen::Index column) const {
        return static_cast<std::size_t>(row) * row_step_ + static_cast<std::size_t>(column) * column_step_;
    }

    Type type_;
    std::size_t row_step_;
    std::size_t column_step_;
    std::uint64_t address_;
    std::byte* first_;
};

/// A complex product is four real ones, which spares Eigen's kernels for two more types.
template <class Real>
struct Parts {
    using Plane = Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic>;

    Parts(int rows, int columns, Type type)
        : real(Plane::Zero(rows, columns)), imaginary(Plane::Zero(is_complex(type) ? rows : 0, columns)) {}

    bool is_real() const { return imaginary.size() == 0; }

    Plane real;
    Plane imaginary;
};

template <class Real>
Parts<Real> parts_of(const Client& client, const Product& product, const Matrix& matrix, int index, int rows,
                     int columns) {
    const View view(client, product, matrix, index, rows, columns);
    const double sign = matrix.operation == Operation::adjoint ? -1 : 1;
    Parts<Real> parts(rows, columns, matrix.type);
    for (int column = 0; column < columns; ++column) {
        for (int row = 0; row < rows; ++row) {
            const Number number = view(row, column);
            parts.real(row, column) = static_cast<Real>(number.real());
            if (!parts.is_real()) parts.imaginary(row, column) = static_cast<Real>(sign * number.imag());
        }
    }
    return parts;
}

template <class Plane>
[[gnu::noinline]] void add_product(Plane& sum, const Plane& a, const Plane& b) {
    sum.noalias() += a * b;
}

template <class Real>
void compute_one(const Client& client, const Product& product, int index, Number alpha, Number beta) {
    const View c(client, product, product.c, index, product.m, product.n);
    Parts<Real> sum(product.m, product.n, product.c.type);
    // As in any BLAS, what is multiplied by 0 is not read.
    if (alpha != 0.0 && product.k != 0) {
        Parts<Real> a = parts_of<Real>(client, product, product.a, index, product.m, product.k);
        const Parts<Real> b = parts_of<Real>(client, product, product.b, index, product.k, product.n);
        add_product(sum.real, a.real, b.real);
        if (!sum.is_real()) {
            add_product(sum.imaginary, a.real, b.imaginary);
            add_product(sum.imaginary, a.imaginary, b.real);
            add_product(sum.real, a.imaginary *= -1, b.imaginary);
        }
    }
    for (int column = 0; column < product.n; ++column) {
        for (int row = 0; row < product.m; ++row) {
            const Number value(sum.real(row, column), sum.is_real() ? 0 : sum.imaginary(row, column));
            c.set(row, column, beta == 0.0 ? alpha * value : alpha * value + beta * c(row, column));
        }
    }
    c.note_writes(client, product.m, product.n);
}

}  // namespace

std::size_t bytes_of(Type type) {
    switch (type) {
        case Type::s8: return 1;
        case Type::f16:
        case Type::bf16: return 2;
        case Type::f64:
        case Type::c32: return 8;
        case Type::c64: return 16;
        default: return 4;
    }
}

Number number_at(const void* place, Type type) {
    switch (type) {
        case Type::f64: return value_at<double>(place);
        case Type::f16: return static_cast<float>(value_at<Eigen::half>(place));
        case Type::bf16: return static_cast<float>(value_at<Eigen::bfloat16>(place));
        case Type::s8: return value_at<std::int8_t>(place);
        case Type::s32: return value_at<std::int32_t>(place);
        case Type::c32: return value_at<std::complex<float>>(place);
        case Type::c64: return value_at<Number>(place);
        default: return value_at<float>(place);
    }
}

void compute(const Client& client, const Product& product, Number alpha, Number beta) {
    // Eigen's blocks, and so its rounding, would depend on the host's caches.
    Eigen::setCpuCacheSizes(32 << 10, 1 << 20, 8 << 20);
    const Type type = product.c.type;
    const bool is_wide = type == Type::f64 || type == Type::c64 || type == Type::s32;
    for (int index = 0; index < product.batch; ++index)
        (is_wide ? compute_one<double> : compute_one<float>)(client, product, index, alpha, beta);
}

}  // namespace slicebank::cudart::blas
