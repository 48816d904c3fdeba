#include "models/core/workers.hpp"

#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

namespace slicebank {
namespace {

TEST(Workers, RunEachItemOnceInEveryRound) {
    for (const unsigned threads : {1U, 2U, 5U}) {
        Workers workers(threads);
        std::vector<unsigned> runs(40);
        for (unsigned items = 0; items <= runs.size(); ++items)
            workers.for_each(items, [&](unsigned item, unsigned /*thread*/) { ++runs[item]; });
        for (unsigned item = 0; item < runs.size(); ++item) EXPECT_EQ(runs[item], runs.size() - item);
    }
}

TEST(Workers, RunItemsSideBySide) {
    Workers workers(3);
    std::atomic<unsigned> threads_seen = 0;
    std::atomic<unsigned> met = 0;
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    workers.for_each(3, [&](unsigned /*item*/, unsigned thread) {
        threads_seen |= 1U << thread;
        while (threads_seen != 0b111 && std::chrono::steady_clock::now() < deadline)
            std::this_thread::yield();
        if (threads_seen == 0b111) ++met;
    });
    EXPECT_EQ(met, 3U);
}

}  // namespace
}  // namespace slicebank
