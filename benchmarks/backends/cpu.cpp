#include <algorithm>
#include <atomic>
#include <cstring>
#include <numeric>

#include "benchmarks/backends/backend.hpp"
#include "benchmarks/common/google_benchmark.hpp"
#include "benchmarks/common/sampler.hpp"

namespace layoutbench {
namespace {

class cpu_backend final : public backend {
 public:
  explicit cpu_backend(layouts::thread_pool& threads) : threads_(threads) {}

  [[nodiscard]] bool is_gpu() const override { return false; }

  void describe(run_context& context) const override {
    context.backend = "cpu";
    context.device = cpu_name();
    context.cache_bytes = host_cache_bytes();
  }

  // The host's own copies of the data need the rest.
  [[nodiscard]] std::size_t free_bytes() const override { return available_host_bytes() / 2; }
  std::size_t granule() override { return alignof(std::max_align_t); }

  buffer allocate(std::size_t bytes) override { return layouts::allocate_in<layouts::host>(bytes); }
  buffer allocate_pinned(std::size_t bytes) override { return allocate(bytes); }

  void poison_bytes(std::span<std::byte> memory) override {
    threads_.for_each_range(memory.size(), memory.size(), [&](std::size_t first, std::size_t last) {
      std::memset(&memory[first], poison, last - first);
    });
  }

  void clear_bytes(std::span<std::byte> memory) override { std::ranges::fill(memory, std::byte{}); }
  void copy_within(std::byte* to, const std::byte* from, std::size_t bytes) override {
    std::copy_n(from, bytes, to);
  }

  void move(layouts::direction way, void* on_host, void* placed, std::size_t bytes) override {
    layouts::move_bytes<layouts::host>(way, on_host, placed, bytes, nullptr);
  }
  void wait() override {}

  kernel_sample time_prepared(const action& launch, bool cold, const action& prepare) override {
    prepare();
    if (cold) {
      if (flush_.empty()) flush_.assign(2 * host_cache_bytes() / sizeof(word), 1);
      sum(flush_);
    }
    return {seconds_of(launch)};
  }

  bool sees_other_work() override { return false; }
  void in_range(const std::string& /*name*/, const action& work) override { work(); }

  ceiling_rates measure_ceilings(bool quick) override {
    const std::size_t bytes =
        std::max<std::size_t>(quick ? 64 << 20 : 256 << 20, 2 * host_cache_bytes());
    std::vector<word> from(bytes / sizeof(word));
    std::vector<word> to(from.size());
    std::iota(from.begin(), from.end(), 1);
    const auto rate = [&](const action& work) {
      const timing time = sample({0.02, 0.2, 3, 20}, [&] { return seconds_of(work); });
      return static_cast<double>(bytes) / time.median_s / 1e9;
    };
    const double copy = rate([&] {
      threads_.for_each_range(from.size(), bytes, [&](std::size_t first, std::size_t last) {
        std::copy(&from[first], from.data() + last, &to[first]);
      });
    });
    // An update in place need not fetch a second line for each one that it writes, so it may be
    // faster.
    std::size_t updates = 0;
    const double update = rate([&] {
      ++updates;
      threads_.for_each_range(to.size(), bytes, [&](std::size_t first, std::size_t last) {
        for (word& each : std::span(to).subspan(first, last - first)) ++each;
      });
    });
    word total = 0;
    const double read = rate([&] { total = sum(to); });
    if (total != from.size() * (from.size() + 1) / 2 + updates * to.size())
      throw layouts::error("measuring the CPU's limits gave a wrong sum");
    return {read, 2 * std::max(copy, update), copy, copy};
  }

 private:
  using word = std::uint64_t;

  word sum(const std::vector<word>& words) {
    std::atomic<word> total = 0;
    threads_.for_each_range(words.size(), words.size() * sizeof(word),
                            [&](std::size_t first, std::size_t last) {
                              total += std::reduce(&words[first], words.data() + last);
                            });
    return total;
  }

  layouts::thread_pool& threads_;
  std::vector<word> flush_;
};

}  // namespace

std::unique_ptr<backend> make_cpu_backend(layouts::thread_pool& threads) {
  return std::make_unique<cpu_backend>(threads);
}

}  // namespace layoutbench
