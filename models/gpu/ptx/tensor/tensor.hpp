// The opcodes of tensor cores. See docs/tensor-cores.md.
#pragma once

#include <string_view>

#include "models/gpu/ptx/semantics/decoding.hpp"
#include "models/gpu/ptx/tensor/element.hpp"

namespace slicebank::gpu::ptx {

// Each returns false, having taken nothing, if the opcode is not of its family.
bool decode_matrix_move(Decoding& decoding);
bool decode_product(Decoding& decoding);
bool decode_warpgroup_product(Decoding& decoding);
bool decode_fragment_address(Decoding& decoding);
/// Of `cvt`, it has to come first.
bool decode_float8_conversion(Decoding& decoding);

/// Replaces each `wmma.load` and `wmma.store` by the accesses that machine code makes of it.
void split_fragment_accesses(Body& body, std::string_view file_name);

/// Whether it works out the addresses of such accesses, from the matrix's start and stride.
bool addresses_fragment(const Instruction& instruction);

// What the decoders share. Both refuse an opcode that names none.
Element take_element(Decoding& decoding);
Shape take_shape(Decoding& decoding);

/// The next argument, which must be a vector of that many values.
const std::vector<Term>& take_fragment(Decoding& decoding, std::size_t count);

/// Refuses sparse products, and those that only Blackwell has, by what they are.
void refuse_other_products(Decoding& decoding);

}  // namespace slicebank::gpu::ptx
