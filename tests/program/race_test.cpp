// Rounds, heats and decisions, on a made-up machine that drifts and stalls.
#include "benchmarks/advice/race.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>

#include "benchmarks/measure/schedule_race.hpp"
#include "tests/program/support.hpp"

namespace layoutbench {
namespace {

/// Each layout's total is its first upload. The rest takes next to no time.
class made_up_machine {
 public:
  made_up_machine(std::map<std::string, double> uploads_s, unsigned seed)
      : uploads_s_(std::move(uploads_s)), random_(seed) {}

  double jitter = 0.02;
  double stall_chance = 0;  // of a sample that takes three times as long
  std::function<double(int)> slowdown = [](int /*sample*/) { return 1; };
  std::function<double(int)> real_factor = [](int /*heats*/) { return 1; };
  terms asked;
  int most_heats = 8;
  int heats = 0;
  std::map<std::string, int> samples;

  recommendation advice() {
    heat opening;
    for (const auto& [layout, seconds] : uploads_s_) {
      opening.transfers.push_back({layout, "tuned"});
      add_parts(layout);
    }
    run_heat(opening);
    const race_track track{.cases = [&] { return cases_of(found_, ""); },
                           .run_heat = [&](const heat& wanted) { run_heat(wanted), ++heats; },
                           .has_time = [&] { return heats < most_heats; },
                           .end_to_end =
                               [&](const recommendation& winner, const result& /*kernel*/) {
                                 return uploads_s_.at(winner.layout) * slowdown(clock_) *
                                        real_factor(heats);
                               }};
    return race({.max_length = 1}, asked, {"a", "b", "c"}, track).at(0);
  }

 private:
  void add_parts(const std::string& layout) {
    for (const phase_kind phase :
         {phase_kind::allocate, phase_kind::upload, phase_kind::kernel, phase_kind::free}) {
      for (const bool first_call : {false, true}) {
        result& part = found_.results.emplace_back();
        part.layout = layout;
        part.recipe = "tuned";
        part.phase = phase;
        part.workload = phase == phase_kind::kernel ? "reduce" : "";
        part.first_call = first_call;
        part.verified = true;
        if (phase != phase_kind::upload || !first_call) part.time = summarize({1e-7}, "count");
      }
    }
  }

  double draw(const std::string& layout) {
    ++samples[layout];
    const double stall = std::bernoulli_distribution(stall_chance)(random_) ? 3 : 1;
    return uploads_s_.at(layout) * slowdown(clock_++) * stall *
           std::lognormal_distribution(0.0, jitter)(random_);
  }

  void run_heat(const heat& wanted) {
    std::vector<entrant> entrants;
    entrants.reserve(wanted.transfers.size());
    for (const candidate& each : wanted.transfers)
      entrants.push_back({{0, 0, 3, 3}, [&] { return draw(each.layout); }});
    const std::vector<timing> taken = sample_in_rounds(entrants);
    for (std::size_t i = 0; i < taken.size(); ++i) {
      timing& all = std::ranges::find_if(found_.results, [&](const result& each) {
                      return each.layout == wanted.transfers[i].layout &&
                             each.phase == phase_kind::upload && each.first_call;
                    })->time;
      if (wanted.starts_over) all = {};
      std::ranges::copy(taken[i].samples_s, std::back_inserter(all.samples_s));
      all = summarize(all.samples_s, "count");
    }
  }

  std::map<std::string, double> uploads_s_;
  std::mt19937 random_;
  findings found_;
  int clock_ = 0;
};

/// How often each layout is recommended in 100 runs. "" counts those that could not tell.
std::map<std::string, int> winners(const std::map<std::string, double>& uploads_s,
                                   const std::function<void(made_up_machine&)>& disturb) {
  std::map<std::string, int> count;
  for (unsigned seed = 0; seed < 100; ++seed) {
    made_up_machine machine(uploads_s, seed);
    disturb(machine);
    ++count[machine.advice().layout];
  }
  return count;
}

void drift_and_stall(made_up_machine& machine) {
  machine.jitter = 0.03;
  machine.stall_chance = 0.1;
  machine.slowdown = [](int sample) { return 1 + (0.002 * sample); };
}

TEST(rounds, go_there_and_back_without_those_that_withdraw) {
  std::string order;
  const auto named = [&](char name, std::optional<double> seconds) {
    return entrant{{0, 100, 3, 3}, [&order, name, seconds] { return order += name, seconds; }};
  };
  const auto taken = sample_in_rounds({named('a', 1), named('x', {}), named('b', 2)});
  EXPECT_EQ(order, "axbbaab");
  EXPECT_TRUE(taken[1].samples_s.empty());
  EXPECT_EQ(taken[2].median_s, 2);
}

TEST(rounds, keep_a_steady_entrant_as_long_as_a_noisy_one) {
  double next = 0;
  const stopping_rule rule{0.01, 100, 3, 20};
  const auto taken = sample_in_rounds({{rule, [] { return 1.0; }}, {rule, [&] { return ++next; }}});
  EXPECT_EQ(taken[0].samples_s.size(), 20);
}

TEST(race, seldom_tells_twins_apart) {
  auto count = winners({{"a", 1}, {"b", 1}}, drift_and_stall);
  EXPECT_LE(count["b"], 3);
  EXPECT_GE(count["a"], 90);
}

TEST(race, finds_a_real_lead_through_drift_and_outliers) {
  auto count = winners({{"a", 1.2}, {"b", 1}}, drift_and_stall);
  EXPECT_EQ(count["a"], 0);
  EXPECT_GE(count["b"], 95);
}

TEST(race, names_the_same_layout_unless_the_lead_is_at_the_margin) {
  const auto quiet = [](made_up_machine& machine) { machine.stall_chance = 0.05; };
  EXPECT_GE(winners({{"a", 1.025}, {"b", 1}}, quiet)["a"], 98);
  EXPECT_GE(winners({{"a", 1.075}, {"b", 1}}, quiet)["b"], 98);
  EXPECT_LE(winners({{"a", 1.05}, {"b", 1}}, quiet)[""], 2);
}

TEST(race, says_the_same_or_nothing_on_a_loaded_host) {
  const auto loaded = [](made_up_machine& machine) {
    machine.jitter = 0.2;
    machine.stall_chance = 0.25;
    machine.slowdown = [](int sample) { return sample / 7 % 2 == 0 ? 1.5 : 2.5; };
    machine.asked.miss_share = 100;  // the end-to-end run must not be what saves it
  };
  EXPECT_EQ(winners({{"a", 1}, {"b", 1}, {"c", 1}}, loaded)["c"], 0);
  EXPECT_EQ(winners({{"a", 1.15}, {"b", 1}, {"c", 1.1}}, loaded)["a"], 0);
}

TEST(race, does_not_leave_the_best_with_the_samples_of_a_slow_spell) {
  auto count = winners({{"a", 1}, {"b", 1}, {"c", 1.4}}, [](made_up_machine& machine) {
    machine.jitter = 0.04;
    machine.slowdown = [](int sample) { return sample >= 9 && sample < 21 ? 3 : 1; };
  });
  EXPECT_EQ(count["c"], 0);
}

TEST(race, spends_nothing_more_on_the_hopeless_or_on_a_clear_case) {
  made_up_machine machine({{"a", 1}, {"b", 1}, {"c", 9}}, 1);
  machine.jitter = 0.1;
  machine.advice();
  EXPECT_GT(machine.samples["a"], 3);
  EXPECT_EQ(machine.samples["b"], machine.samples["a"]);
  EXPECT_EQ(machine.samples["c"], 3);

  made_up_machine clear({{"a", 2}, {"b", 1}}, 1);
  EXPECT_EQ(clear.advice().layout, "b");
  EXPECT_EQ(clear.heats, 0);
}

TEST(race, does_not_crown_one_that_sat_out_a_slow_spell) {
  for (const int most_heats : {1, 2, 3, 4, 5, 6, 7, 8}) {
    auto count = winners({{"a", 1}, {"b", 1}, {"c", 1.6}}, [&](made_up_machine& machine) {
      machine.jitter = 0.05;
      machine.most_heats = most_heats;
      machine.slowdown = [](int sample) { return sample < 9 ? 1 : 3; };
      machine.asked.miss_share = 100;  // the end-to-end run must not be what saves it
    });
    EXPECT_EQ(count["c"], 0) << most_heats;
  }
}

TEST(race, gives_up_where_the_noise_stays) {
  made_up_machine machine({{"a", 1}, {"b", 1}}, 1);
  machine.jitter = 0.6;
  const recommendation advice = machine.advice();
  EXPECT_FALSE(advice.is_decided());
  EXPECT_EQ(machine.heats, machine.most_heats);
  EXPECT_EQ(advice.contenders.size(), 2);
}

TEST(race, measures_again_after_a_miss_and_gives_up_after_two) {
  made_up_machine once({{"a", 0.44}, {"b", 2}}, 1);
  once.real_factor = [](int heats) { return heats == 0 ? 0.11 : 1; };
  EXPECT_EQ(once.advice().measured_s, 0.44);
  EXPECT_EQ(once.heats, 1);

  made_up_machine always({{"a", 0.44}, {"b", 2}}, 1);
  always.real_factor = [](int /*heats*/) { return 1.25; };
  const recommendation advice = always.advice();
  EXPECT_FALSE(advice.is_decided());
  EXPECT_TRUE(has(advice.reason, "end to end it took 550 ms"));
}

TEST(race, still_advises_on_totals_of_microseconds) {
  auto count = winners({{"a", 60e-6}, {"b", 55e-6}}, [](made_up_machine& machine) {
    machine.jitter = 0.1;
    machine.real_factor = [](int /*heats*/) { return 1.4; };
  });
  EXPECT_GE(count["a"], 90);
  EXPECT_EQ(count[""], 0);
}

/// The winner, and how often each was timed. A schedule's first sample is 3 us slow.
std::pair<std::string, std::map<std::string, int>> race_of(std::map<std::string, double> seconds) {
  std::map<std::string, int> samples;
  const schedule_race found =
      race_schedules("warp", {{"thread", 1}, {"subwarp"}, {"warp"}, {"block"}, {"balanced"}},
                     [&](const std::string& name) {
                       return seconds.at(name) + (samples[name]++ == 0 ? 3e-6 : 0);
                     });
  return {found.winner, samples};
}

TEST(schedule_race, drops_the_hopeless_at_once) {
  const auto [winner, samples] =
      race_of({{"auto", 1e-4}, {"subwarp", 0.99e-4}, {"block", 9e-4}, {"balanced", 0.8e-4}});
  EXPECT_EQ(winner, "balanced");
  EXPECT_EQ(samples, (std::map<std::string, int>{
                         {"auto", 5}, {"subwarp", 1}, {"block", 1}, {"balanced", 4}}));
}

TEST(schedule_race, keeps_auto_unless_another_is_clearly_faster) {
  EXPECT_EQ(race_of({{"auto", 1e-4}, {"subwarp", 0.98e-4}, {"block", 1}, {"balanced", 1}}).first,
            "warp");
  EXPECT_EQ(race_of({{"auto", 4e-6}, {"subwarp", 3.5e-6}, {"block", 1}, {"balanced", 1}}).first,
            "warp");
}

}  // namespace
}  // namespace layoutbench
