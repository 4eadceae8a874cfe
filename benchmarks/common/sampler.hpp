// Repeats a measurement until its median is known well enough, or its time is up.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace layoutbench {

/// Repeated timings of one thing.
struct timing {
  std::vector<double> samples_s;
  double median_s = 0;
  std::optional<double> noise;  // half the median's 95% confidence interval, over the median
  std::string stopped_by;       // "confidence", "time" or "count"
};

struct stopping_rule {
  double noise;       // half the median's 95% confidence interval, over the median
  double cap_s;       // of wall time, with whatever a sample does untimed
  std::size_t least;  // samples, even past the cap
  std::size_t most;
};

timing summarize(std::vector<double> samples_s, std::string stopped_by);

/// Of one part of each sample.
template <class Sample>
timing summarize(const std::vector<Sample>& samples, double Sample::* part,
                 const std::string& stopped_by) {
  std::vector<double> seconds;
  seconds.reserve(samples.size());
  for (const Sample& each : samples) seconds.push_back(each.*part);
  return summarize(seconds, stopped_by);
}

/// `take` returns one sample in seconds. Throws `skipped` if the run is interrupted.
timing sample(const stopping_rule& rule, const std::function<double()>& take);

/// One of several things that are timed against each other.
struct entrant {
  stopping_rule rule;
  std::function<std::optional<double>()> take;  // nothing withdraws it, and leaves its timing empty
};

/// Takes a sample of each in turn, so that a drift of the machine meets all alike. Each has its own
/// count and cap, but none stops for its confidence while another still lacks it.
std::vector<timing> sample_in_rounds(const std::vector<entrant>& entrants);

/// How far the median may be off, as a share of it. Nothing below three samples.
std::optional<double> uncertainty(const timing& time);

/// The same for a time that stalls can only lengthen, given the scatter of all the timings that are
/// `alike`. A stall in under half of the samples does not widen it, and neither does a slow drift.
double uncertainty_among(const timing& time, const std::vector<timing>& alike);

class stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(clock::now() - start_).count();
  }

 private:
  using clock = std::chrono::steady_clock;
  clock::time_point start_ = clock::now();
};

template <class Work>
double seconds_of(const Work& work) {
  const stopwatch watch;
  work();
  return watch.seconds();
}

}  // namespace layoutbench
