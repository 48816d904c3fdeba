// Opcodes at their edge values. What is expected follows from the semantics in the PTX ISA manual.
#pragma once

#include <string>

namespace slicebank::gpu::ptx::test {

/// A row is `statements = value`, the value of the last statement's first operand: h, r, d or p, which have
/// 16, 32 and 64 bits, and one. `$EPS` is 2^-24, and `$TINY` the least subnormal float. Each row runs as
/// it is written, and through the back end.
void expect_rows(const std::string& table);

}  // namespace slicebank::gpu::ptx::test
