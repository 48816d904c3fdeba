// An image's rows, shared among threads.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <future>
#include <vector>

namespace slicebank::sw {

/// Calls `visit(row)` for each of that many rows, in any order.
template <class Visit>
void for_each_row(int rows, unsigned threads, Visit visit) {
    constexpr int band = 32;
    std::atomic<int> next = 0;
    const auto take_bands = [&] {
        for (int first = next.fetch_add(band); first < rows; first = next.fetch_add(band)) {
            for (int row = first; row < std::min(first + band, rows); ++row) visit(row);
        }
    };
    std::vector<std::future<void>> others;
    for (unsigned thread = 1; thread < std::min(threads, static_cast<unsigned>(rows / band)); ++thread)
        others.push_back(std::async(take_bands));
    take_bands();
    for (std::future<void>& other : others) other.get();
}

/// What `result_of(row)` gives for each, in their order.
template <class ResultOf>
auto results_by_row(int rows, unsigned threads, ResultOf result_of) {
    std::vector<decltype(result_of(0))> results(static_cast<std::size_t>(rows));
    for_each_row(rows, threads, [&](int row) { results[static_cast<std::size_t>(row)] = result_of(row); });
    return results;
}

}  // namespace slicebank::sw
