// Times each candidate of the cost model on random shapes, and prints CSV for scripts/tune.py.
#define LAYOUTS_TUNING

#include <algorithm>
#include <chrono>
#include <functional>
#include <iostream>
#include <set>

#include "benchmarks/backends/cuda_kernels.cuh"
#include "benchmarks/tuning/random_shapes.cuh"
#include "layouts/all.cuh"

namespace layoutbench::tuning {

using layouts::allocate_in;
using layouts::check;
using layouts::device;
namespace detail = layouts::detail;
using action = std::function<void()>;

constexpr std::size_t largest_payload = 256 << 20;

/// Times kernels on a cold cache, as the benchmark does, but many for each wait.
class kernel_timer {
 public:
  kernel_timer() {
    number_words<<<flush_blocks_, probe_threads>>>(flush_words());
    hold<<<1, 1>>>(30'000'000, clocks());  // which raises the clock
    const std::vector<double> gaps = microseconds(std::vector<action>(21, [] {}));
    event_gap_ = *std::ranges::min_element(gaps);
  }

  std::vector<double> microseconds(const std::vector<action>& launches) {
    while (events_.size() < 2 * launches.size())
      events_.push_back(detail::make_event(cudaEventDefault));
    hold<<<1, 1>>>(20'000, clocks());
    for (std::size_t i = 0; i < launches.size(); ++i) {
      check_words<<<flush_blocks_, probe_threads>>>(flush_words(),
                                                    reinterpret_cast<int*>(clocks()));
      hold<<<1, 1>>>(4000, clocks());
      detail::record(events_[2 * i].get(), nullptr);
      launches[i]();
      detail::record(events_[2 * i + 1].get(), nullptr);
    }
    device::wait(nullptr);
    std::vector<double> times;
    for (std::size_t i = 0; i < launches.size(); ++i) {
      float milliseconds = 0;
      check(cudaEventElapsedTime(&milliseconds, events_[2 * i].get(), events_[2 * i + 1].get()),
            "cudaEventElapsedTime");
      times.push_back(milliseconds * 1e3 - event_gap_);
    }
    return times;
  }

  /// One sample of each, and the median of a few for those that come near the best.
  std::vector<double> race(const std::vector<action>& launches) {
    std::vector<double> times = microseconds(launches);
    const double near = 1.2 * *std::ranges::min_element(times) + 3;
    for (std::size_t i = 0; i < times.size(); ++i) {
      if (times[i] > near) continue;
      std::vector<double> more = microseconds(std::vector(near < 40 ? 4 : 2, launches[i]));
      more.push_back(times[i]);
      std::ranges::sort(more);
      times[i] = more[more.size() / 2];
    }
    return times;
  }

 private:
  [[nodiscard]] uint4* flush_words() const { return reinterpret_cast<uint4*>(flush_.get()); }
  [[nodiscard]] clock_reading* clocks() const {
    return reinterpret_cast<clock_reading*>(clocks_.get());
  }

  std::size_t flush_blocks_ =
      4 * device::properties(device::current()).cache_bytes / probe_block_bytes;
  device::memory flush_ = allocate_in<device>(flush_blocks_ * probe_block_bytes);
  device::memory clocks_ = allocate_in<device>(sizeof(clock_reading));
  std::vector<detail::unique_event> events_;
  double event_gap_ = 0;
};

template <class T>
using sum_of = std::conditional_t<std::is_integral_v<T>, std::uint32_t, T>;

/// Rows hold 1 to 8 over and over.
__device__ inline unsigned value_at(std::size_t row, std::uint32_t i) { return (row + i) % 8 + 1; }

struct negate {
  template <class T>
  __device__ T operator()(T x) const {
    return static_cast<T>(-x);
  }
};

/// Without divisors it fills the rows.
template <class T>
struct divide {
  const T* divisors;
  __device__ void operator()(T& x, std::size_t row, std::uint32_t i) const {
    x = static_cast<T>(divisors == nullptr ? value_at(row, i) : x / divisors[row]);
  }
};

template <class T>
struct start_row {
  random_shape shape;
  std::size_t rows;
  std::uint32_t* lengths;
  T* ones;

  __device__ void operator()(std::size_t row) const {
    lengths[row] = shape.length(row, rows);
    ones[row] = 1;
  }
};

/// It also poisons the sum for the next kernel.
template <class Sum>
struct check_sum {
  const std::uint32_t* lengths;
  Sum* sums;
  int* wrong;

  __device__ void operator()(std::size_t row) const {
    const std::uint32_t eights = lengths[row] / 8;
    double sum = eights * 36.0;
    for (std::uint32_t i = 0; i < lengths[row] % 8; ++i) sum += value_at(row, i);
    if (fabs(sums[row] - sum) > (sum < 0x1p24 ? 0 : sum / 100)) *wrong = 1;
    sums[row] = 77;
  }
};

/// The memory and the rows of one shape at one size.
class bench {
 public:
  bench() {
    check(cudaDeviceGetDefaultMemPool(&pool_, device::current()), "cudaDeviceGetDefaultMemPool");
    std::uint64_t kept = UINT64_MAX;
    check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &kept),
          "cudaMemPoolSetAttribute");
  }

  template <class T>
  void run(unsigned number, const random_shape& shape, std::size_t payload) {
    rows_ = shape.rows_for(payload / sizeof(T));
    if (rows_ * sizeof(sum_of<T>) > room) return;
    shape_ = number;
    payload_ = payload;
    layouts::for_each_index<device>(rows_, start_row<T>{shape, rows_, lengths(), ones<T>()});
    const std::size_t longest = in_layout<layouts::flattened<T>>() * sizeof(T);
    in_layout<layouts::double_pointer<T>>();
    if (fits(layouts::round_up(longest, device::usual_pitch))) in_layout<layouts::pitched<T>>();
    if constexpr (std::is_same_v<T, float>) {
      if (fits(longest)) in_layout<layouts::padded<T>>();
      if (longest > 100'000) return;
      in_layout<layouts::sliced<T>>();
      in_layout<layouts::sorted_sliced<T>>();
    }
  }

  static void print_header() {
    std::cout << "architecture,shape,mib,element_bytes,layout,workload,kernel,schedule,lanes,parts,"
                 "expected_us,us";
    for_each_term({}, [](const char* part, std::size_t i, double /*count*/) {
      std::cout << ',' << part << '_' << i;
    });
    std::cout << '\n';
  }

 private:
  static constexpr std::size_t room = 2 * largest_payload;

  [[nodiscard]] bool fits(std::size_t row_bytes) const {
    return rows_ * row_bytes <= std::min(40 * payload_, 24 * largest_payload);
  }
  [[nodiscard]] std::uint32_t* lengths() const {
    return reinterpret_cast<std::uint32_t*>(lengths_.get());
  }
  template <class T>
  [[nodiscard]] T* ones() const {
    return reinterpret_cast<T*>(ones_.get());
  }
  template <class T>
  [[nodiscard]] sum_of<T>* results() const {
    return reinterpret_cast<sum_of<T>*>(results_.get());
  }

  template <class T>
  void require_sums() {
    auto* wrong = reinterpret_cast<int*>(wrong_.get());
    detail::fill_bytes(wrong, 0, sizeof(*wrong), nullptr);
    layouts::for_each_index<device>(rows_, check_sum<sum_of<T>>{lengths(), results<T>(), wrong});
    if (device::read(wrong, nullptr) != 0) throw layouts::error("a kernel gave a wrong result");
  }

  /// Returns the longest row.
  template <class Array>
  std::size_t in_layout() {
    using T = typename Array::value_type;
    const Array data(layouts::device_lengths(lengths(), rows_), {.memory = pool_});
    const auto view = data.view();
    const char* layout = Array::view_type::name;
    layouts::for_each_element(view, divide<T>{nullptr});

    detail::work_profile writing = detail::profile_of(view, true);
    const action scale = [&] { layouts::transform_elements(view, negate{}); };
    if (measure(layout, "scale", writing, scale) % 2 == 1) scale();
    writing.by_element = true;
    measure(layout, "normalize", writing,
            [&] { layouts::for_each_element(view, divide<T>{ones<T>()}); });
    const action reduce = [&] { layouts::reduce_rows(view, results<T>()); };
    if (measure(layout, "reduce", detail::profile_of(view, false), reduce) > 0) require_sums<T>();

    const std::uint32_t longest = data.extent().longest;
    if constexpr (std::is_same_v<T, float>) {
      const auto side = static_cast<std::uint32_t>(std::sqrt(longest));
      if (!data.extent().equal_rows() || side * side != longest) return longest;
      auto square = view;
      square.plan.shape =
          layouts::matrix_sizes(layouts::matrix_size{side, side}).applied_to(view.plan.shape);
      const auto batch = layouts::as_batch(square);
      // What the vectors hold does not change the time.
      measure(layout, "matvec", detail::profile_of_lines(batch),
              [&] { layouts::matvec(batch, ones<T>(), results<T>()); });
    }
    return longest;
  }

  /// Returns the number of launches. Candidates that seem hopeless are listed without a time.
  std::size_t measure(const char* layout, const char* workload, const detail::work_profile& work,
                      const action& launch) {
    const detail::cost_model model(work);
    const auto expected = [&](const detail::candidate& way) {
      return model.microseconds(way, detail::tuning_for(work.gpu));
    };
    const double hopeless = 2.5 * expected(detail::choose(layouts::schedule::automatic, work)) + 20;
    std::size_t launches = 0;
    std::vector<action> racers;
    detail::for_each_candidate(work, [&](const detail::candidate& way) {
      if (expected(way) > hopeless) return;
      racers.emplace_back([&, way] {
        detail::on_trial = &way;
        launch();
        detail::on_trial = nullptr;
        ++launches;
      });
      // A kernel's first launch loads it.
      if (loaded_.emplace(layout, workload, work.element_bytes, model.kernel_of(way)).second)
        racers.back()();
    });
    const std::vector<double> times = timer_.race(racers);
    auto time = times.begin();
    detail::for_each_candidate(work, [&](const detail::candidate& way) {
      std::cout << work.gpu.architecture << ',' << shape_ << ',' << (payload_ >> 20) << ','
                << work.element_bytes << ',' << layout << ',' << workload << ','
                << model.kernel_of(way) << ','
                << layouts::schedule_names.at(static_cast<std::size_t>(way.kind)) << ','
                << way.map.lanes << ',' << way.map.parts << ',' << expected(way) << ',';
      if (expected(way) <= hopeless) std::cout << *time++;
      for_each_term(model.counts(way), [](const char* /*part*/, std::size_t /*i*/, double count) {
        std::cout << ',' << count;
      });
      std::cout << '\n';
    });
    return launches;
  }

  static void for_each_term(const detail::cost_terms& terms,
                            const std::function<void(const char*, std::size_t, double)>& visit) {
    const auto in_part = [&](const char* name, std::span<const double> part) {
      for (std::size_t i = 0; i < part.size(); ++i) visit(name, i, part[i]);
    };
    in_part("serial", terms.serial);
    in_part("latency", terms.latency);
    in_part("issue", terms.issue);
    in_part("memory", terms.memory);
  }

  kernel_timer timer_;
  cudaMemPool_t pool_ = nullptr;
  device::memory lengths_ = allocate_in<device>(room);
  device::memory ones_ = allocate_in<device>(room);
  device::memory results_ = allocate_in<device>(room);
  device::memory wrong_ = allocate_in<device>(sizeof(int));
  std::set<std::tuple<const char*, const char*, std::size_t, std::size_t>> loaded_;
  unsigned shape_ = 0;
  std::size_t payload_ = 0;
  std::size_t rows_ = 0;
};

void run(unsigned first_shape, std::chrono::seconds duration) {
  const auto end = std::chrono::steady_clock::now() + duration;
  bench rig;
  bench::print_header();
  for (unsigned number = first_shape; std::chrono::steady_clock::now() < end; ++number) {
    std::mt19937 random(number);
    const random_shape shape = draw_shape(random);
    const auto type = random() % 4;
    for (const std::size_t payload : {largest_payload, std::size_t{1} << (20 + random() % 7)}) {
      if (type == 0) rig.run<std::uint8_t>(number, shape, payload);
      if (type == 1) rig.run<double>(number, shape, payload);
      if (type > 1) rig.run<float>(number, shape, payload);
    }
  }
}

}  // namespace layoutbench::tuning

int main(int count, char** arguments) try {
  if (count != 3) {
    std::cerr << "usage: time_candidates FIRST_SHAPE SECONDS > times.csv\n";
    return 2;
  }
  layoutbench::tuning::run(std::stoul(arguments[1]),
                           std::chrono::seconds(std::stoul(arguments[2])));
  return 0;
} catch (const std::exception& error) {
  std::cerr << "time_candidates: " << error.what() << '\n';
  return 1;
}
