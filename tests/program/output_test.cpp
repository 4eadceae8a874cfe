// Advice, tables, the JSON report and saving it, all on made-up measurements.
#include <gtest/gtest.h>
#include <sys/resource.h>

#include <cmath>
#include <csignal>
#include <nlohmann/json.hpp>
#include <random>
#include <sstream>

#include "benchmarks/advice/advice.hpp"
#include "benchmarks/advice/cases.hpp"
#include "benchmarks/common/safe_file.hpp"
#include "benchmarks/common/units.hpp"
#include "benchmarks/output/describe.hpp"
#include "benchmarks/output/tables.hpp"
#include "benchmarks/output/text.hpp"
#include "benchmarks/output/transfer_limits.hpp"
#include "tests/program/support.hpp"

namespace layoutbench {
namespace {

/// Each case takes 1 s to allocate, 3 s to download and 1 s to free. A first call adds 2 s.
struct made_up_case {
  std::string layout;
  double upload_s;
  double pass_s;
  std::string recipe = "tuned";
};

report made_up_run(const std::vector<made_up_case>& cases, const names& workloads = {"reduce"}) {
  report run;
  run.complete = true;
  run.context.backend = "cpu";
  shape_summary& data = run.shapes.emplace_back();
  data.name = "rows";
  data.max_length = 9;
  data.payload_bytes = 1 << 20;
  for (const made_up_case& each : cases) {
    const auto add = [&](phase_kind phase, double seconds) -> result& {
      result& taken = run.results.emplace_back();
      taken.shape = data.name;
      taken.layout = each.layout;
      taken.recipe = each.recipe;
      taken.phase = phase;
      taken.verified = true;
      taken.time = {.samples_s = {seconds}, .median_s = seconds, .noise = 0, .stopped_by = "count"};
      taken.device_bytes = 2 << 20;
      return taken;
    };
    add(phase_kind::allocate, 1);
    for (const auto& [phase, seconds] : {std::pair{phase_kind::upload, each.upload_s},
                                         {phase_kind::download, 3},
                                         {phase_kind::free, 1}}) {
      add(phase, seconds + 2).first_call = true;
      add(phase, seconds);
    }
    for (const auto& workload : workloads) {
      result& kernel = add(phase_kind::kernel, each.pass_s);
      kernel.workload = workload;
      kernel.schedule = "auto";
      kernel.in_place = workload == "scale";
      kernel.fraction_of_limit = 0.85;
    }
  }
  return run;
}

result& first(report& run, phase_kind phase) {
  return *std::ranges::find(run.results, phase, &result::phase);
}

std::vector<recommendation> advise(const report& run, std::size_t passes) {
  const shape_summary& data = run.shapes.at(0);
  return layoutbench::advise(data, cases_of(run, data.name), {.passes = passes},
                             {"flattened", "padded", "pitched", "transposed", "sliced"});
}

recommendation advice_for(const std::vector<made_up_case>& cases, std::size_t passes) {
  return advise(made_up_run(cases), passes).at(0);
}

std::string printed(report run) {
  if (run.advice.empty()) run.advice = advise(run, 100);
  std::ostringstream out;
  print_report(out, run);
  return out.str();
}

TEST(advice, adds_up_the_total) {
  report run = made_up_run({{"flattened", 10, 1}}, {"reduce", "scale"});
  result& reduce = first(run, phase_kind::kernel);
  reduce.first_pass_s = 2;
  reduce.later_pass_s = 0.5;  // the data stays in the cache
  reduce.output_s = 0.25;
  const auto advice = advise(run, 11);
  ASSERT_EQ(advice.size(), 2U);
  EXPECT_EQ(advice[0].predicted_s, 1 + 12 + (2 + (10 * 0.5)) + 0.25 + 3);
  EXPECT_EQ(advice[0].ranking[0].repeated_s, advice[0].ranking[0].total_s - 4);
  EXPECT_EQ(advice[1].predicted_s, 1 + 12 + 11 + 3 + 3);
}

TEST(advice, repeats_all_but_the_set_up_for_each_upload) {
  const report run = made_up_run({{"flattened", 10, 2}}, {"scale"});
  const recommendation advice =
      layoutbench::advise(run.shapes[0], cases_of(run, "rows"), {.passes = 7, .uploads = 5}, {})
          .at(0);
  EXPECT_EQ(advice.predicted_s, 1 + (12 + (4 * 10)) + (5 * 7 * 2) + (5 * 3) + 3);
  EXPECT_EQ(advice.ranking[0].later_pass_s, 5 * 2);
  EXPECT_TRUE(has(advice.lines[0], "7 passes of scale after each of 5 uploads"));
}

TEST(advice, depends_on_the_passes_and_names_the_reason) {
  const std::vector<made_up_case> cases{{"flattened", 10, 2}, {"sliced", 50.5, 1}};
  const recommendation few = advice_for(cases, 1);
  EXPECT_EQ(few.layout, "flattened");
  EXPECT_TRUE(few.ties.empty());
  EXPECT_TRUE(has(few.reason, "the upload: 12.0 s against 52.5 s"));
  EXPECT_EQ(few.break_even.value_or(overtaking{}).layout, "sliced");
  EXPECT_EQ(few.break_even.value_or(overtaking{}).passes, 41U);
  EXPECT_TRUE(has(join(few.lines), "sliced (tuned) overtakes it after 40 to 42 passes."));

  const recommendation many = advice_for(cases, 1000);
  EXPECT_EQ(many.layout, "sliced");
  EXPECT_TRUE(has(many.reason, "the kernels"));
  EXPECT_FALSE(many.break_even);
}

TEST(advice, gives_a_break_even_only_where_another_run_would_confirm_it) {
  const auto said = [](double pass_s) {
    const recommendation advice = advice_for({{"flattened", 10, 1}, {"sliced", 50, pass_s}}, 1);
    EXPECT_EQ(advice.break_even.has_value(),
              static_cast<bool>(has(join(advice.lines), "overtakes")));
    return join(advice.lines);
  };
  EXPECT_TRUE(has(said(0.97), "No other layout is known to overtake"));
  EXPECT_TRUE(has(said(0.95), "a pass takes 950 ms in sliced (tuned), against 1.00 s"));
  EXPECT_TRUE(has(said(0.8), "overtakes it after"));
}

TEST(advice, break_even_is_where_the_order_changes) {
  std::mt19937 random(1);
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  for (int trial = 0; trial < 50; ++trial) {
    const std::vector<made_up_case> cases{{"padded", between(1, 10), between(2, 3)},
                                          {"sliced", between(30, 900), between(0.1, 1.5)},
                                          {"transposed", between(30, 900), between(0.1, 1.5)}};
    const overtaking rival = advice_for(cases, 1).break_even.value_or(overtaking{});
    ASSERT_GT(rival.passes, 1U);
    EXPECT_EQ(advice_for(cases, rival.passes - 1).ranking[0].layout, "padded");
    EXPECT_NE(advice_for(cases, rival.passes).ranking[0].layout, "padded");
  }
}

TEST(advice, prefers_the_simplest_of_a_tie) {
  report run = made_up_run({{"custom", 9.9, 1},
                            {"padded", 10, 1},
                            {"flattened", 10.1, 1, "textbook"},
                            {"flattened", 10.2, 1},
                            {"pitched", 30, 1}});
  const recommendation jagged = advise(run, 1).at(0);
  EXPECT_EQ(label(jagged), "flattened (tuned)");
  EXPECT_EQ(jagged.ranking[0].layout, "custom");
  EXPECT_EQ(jagged.ties.size(), 3U);
  EXPECT_TRUE(has(jagged.lines[1], "tie"));

  run.shapes[0].min_length = run.shapes[0].max_length;
  EXPECT_EQ(advise(run, 1).at(0).layout, "padded");
}

TEST(advice, keeps_the_simpler_layout_until_another_leads_by_the_margin) {
  const std::vector<made_up_case> cases{{"flattened", 100, 1}, {"sliced", 100, 0.9}};
  const recommendation tied = advice_for(cases, 30);
  EXPECT_EQ(tied.layout, "flattened");
  EXPECT_EQ(tied.ties.size(), 1);
  EXPECT_FALSE(tied.break_even);
  EXPECT_TRUE(has(join(tied.lines), "Try more --passes"));
  EXPECT_EQ(advice_for(cases, 300).layout, "sliced");
}

TEST(advice, displaces_a_simpler_layout_only_by_a_lead_that_is_sure) {
  const auto winner_at = [](double noise) {
    report run = made_up_run({{"flattened", 1, 1.06}, {"sliced", 1, 1}});
    for (result& each : run.results) each.time.noise = noise;
    return advise(run, 10'000).at(0).layout;
  };
  EXPECT_EQ(winner_at(0.02), "sliced");
  EXPECT_EQ(winner_at(0.026), "flattened");
  EXPECT_EQ(winner_at(0.04), "");
}

TEST(advice, is_not_changed_by_a_host_that_is_steadily_slow) {
  for (const double upload_s : {10.0, 1000.0}) {
    report run = made_up_run({{"flattened", upload_s, 1}, {"sliced", upload_s, 0.7}});
    for (result& each : run.results) each.bytes = 5'000'000'000;
    const auto advice = layoutbench::advise(run.shapes[0], cases_of(run, "rows"),
                                            {.passes = 100, .link_gbps = 1}, {"flattened"});
    EXPECT_EQ(advice.at(0).layout, "sliced") << upload_s;
  }
}

TEST(advice, names_a_schedule_that_beats_auto) {
  report run = made_up_run({{"flattened", 10, 1}});
  result& kernel = first(run, phase_kind::kernel);
  kernel.race = {"warp", 1, "warp", 1};
  EXPECT_EQ(kernel.schedule_to_ask(), "auto");
  EXPECT_FALSE(has(printed(run), "schedule"));
  kernel.race = {"warp", 1.5, "balanced", 1};
  EXPECT_EQ(kernel.schedule_to_ask(), "balanced");
  EXPECT_TRUE(has(printed(run), "1.50x as fast under the schedule balanced as under warp"));
}

TEST(advice, assumes_much_noise_where_it_is_unknown) {
  report run = made_up_run({{"flattened", 10, 1}, {"sliced", 10, 0.9}});
  EXPECT_EQ(advise(run, 1000).at(0).layout, "sliced");
  for (result& each : run.results) each.time.noise.reset();
  EXPECT_FALSE(advise(run, 1000).at(0).is_decided());
}

TEST(advice, takes_the_scatter_of_few_samples_for_their_noise) {
  report run = made_up_run({{"flattened", 13, 1}, {"sliced", 8, 1}});
  const auto upload = std::ranges::find_if(run.results, &result::first_call);
  upload->time.noise.reset();
  upload->time.samples_s = {14.5, 15, 15.5};
  EXPECT_EQ(advise(run, 1).at(0).layout, "sliced");
  upload->time.samples_s = {9, 15, 16};
  EXPECT_FALSE(advise(run, 1).at(0).is_decided());
}

TEST(advice, calls_no_wide_gap_a_tie_however_noisy) {
  report run = made_up_run({{"padded", 244, 1}, {"sliced", 155, 1}, {"pitched", 900, 1}});
  for (result& each : run.results) each.time.noise = 0.5;
  run.advice = advise(run, 1);
  EXPECT_EQ(run.advice.at(0).contenders,
            (std::vector<candidate>{{"sliced", "tuned"}, {"padded", "tuned"}}));
  const std::string text = printed(run);
  for (const char* part : {"Cannot tell", "too noisy", "Could still win: sliced (tuned) at 162 s"})
    EXPECT_TRUE(has(text, part));
  for (const char* part : {"Use ", "tie", "overtake"}) EXPECT_FALSE(has(text, part));
  const auto entry = nlohmann::json::parse(to_json_text(run)).at("advice").at(0);
  for (const char* key : {"layout", "recipe", "predicted_s", "break_even", "code"})
    EXPECT_TRUE(entry.at(key).is_null()) << key;
}

TEST(advice, says_nothing_of_a_recipe_that_noise_hides) {
  report run = made_up_run(
      {{"double_pointer", 158, 1, "textbook"}, {"double_pointer", 314, 1}, {"flattened", 1, 1}});
  for (result& each : run.results) each.time.noise = each.layout == "flattened" ? 0 : 0.6;
  const recommendation advice = advise(run, 1).at(0);
  EXPECT_EQ(advice.layout, "flattened");
  EXPECT_FALSE(has(join(advice.lines), "recipe alone"));
}

TEST(advice, doubts_passes_that_lost_their_cores) {
  report run = made_up_run({{"flattened", 10, 1}, {"sliced", 10, 1.2}});
  first(run, phase_kind::kernel).later_pass_s = 8;
  for (const double drift : {0.0, 0.15}) {
    const auto advice = layoutbench::advise(run.shapes[0], cases_of(run, "rows"),
                                            {.passes = 100, .kernel_drift = drift}, {"flattened"});
    EXPECT_FALSE(advice.at(0).is_decided()) << drift;
  }
}

TEST(advice, is_not_put_off_by_one_stalled_round_of_a_kernel) {
  report run = made_up_run({{"flattened", 10, 1}, {"sliced", 10, 1}});
  for (result& each : run.results) each.visits_s = {1, 1.01, 0.99, 1};
  first(run, phase_kind::kernel).visits_s[1] = 5;
  EXPECT_EQ(advise(run, 1000).at(0).layout, "flattened");
}

TEST(advice, lets_recipes_share_the_noise_of_their_kernel) {
  report run = made_up_run({{"flattened", 10, 1, "textbook"}, {"flattened", 10, 1}});
  for (result& each : run.results) each.time.noise = each.workload.empty() ? 0 : 0.5;
  EXPECT_EQ(label(advise(run, 1000).at(0)), "flattened (tuned)");
}

TEST(advice, does_not_rank_by_the_drift_of_launches) {
  const recommendation advice =
      advice_for({{"flattened", 1, 3.9e-6}, {"sliced", 1, 3.6e-6}}, 1'000'000'000);
  EXPECT_EQ(advice.layout, "flattened");
  EXPECT_FALSE(advice.break_even);
}

TEST(advice, never_ranks_what_failed_or_is_missing_or_unverified) {
  const report sound = made_up_run({{"flattened", 1, 1}, {"pitched", 50, 5}});
  std::vector<report> spoilt(3, sound);
  first(spoilt[0], phase_kind::download).status = outcome::failed;  // not even part of this total
  first(spoilt[1], phase_kind::upload).status = outcome::skipped;
  first(spoilt[2], phase_kind::kernel).verified = false;
  for (const report& run : spoilt) {
    const recommendation advice = advise(run, 1).at(0);
    EXPECT_EQ(advice.layout, "pitched");
    EXPECT_EQ(advice.ranking.size(), 1U);
  }
  EXPECT_TRUE(advise(made_up_run({{"flattened", 1, 1}}, {}), 1).empty());
}

TEST(advice, uses_auto_or_else_the_fastest_schedule) {
  report run = made_up_run({{"flattened", 10, 4}});
  run.results.push_back(run.results.back());
  run.results.back().schedule = "warp";
  run.results.back().time.median_s = 2;
  EXPECT_EQ(advise(run, 1).at(0).ranking[0].kernels_s, 4);
  EXPECT_TRUE(has(printed(run), "4.00 s  2.00 s"));
  first(run, phase_kind::kernel).schedule = "thread";
  EXPECT_EQ(advise(run, 1).at(0).ranking[0].kernels_s, 2);
}

TEST(advice, says_what_the_recipe_alone_gains) {
  report run = made_up_run({{"double_pointer", 193, 1, "textbook"}, {"double_pointer", 13, 1}});
  first(run, phase_kind::upload).extrapolated = true;
  EXPECT_TRUE(has(advise(run, 1).at(0).lines.back(), "200 s (extrapolated) into 20.0 s: 10.0x"));
}

/// The transfers become conversions, which `borrowed` lacks, and each borrow takes 0.5 s.
report on_device(report run) {
  std::erase_if(run.results, [](const result& each) {
    return each.first_call || (each.layout == "borrowed" && (each.phase == phase_kind::upload ||
                                                             each.phase == phase_kind::download));
  });
  for (result& each : run.results) {
    each.source = "device";
    each.output_s = 99;
    if (each.phase == phase_kind::upload) each.phase = phase_kind::convert_in;
    if (each.phase == phase_kind::download) each.phase = phase_kind::convert_back;
    if (each.phase == phase_kind::allocate && each.layout != "borrowed") each.borrow_s = 0.5;
  }
  return run;
}

TEST(advice, counts_conversions_and_no_transfer_for_rows_on_the_device) {
  const report run =
      on_device(made_up_run({{"borrowed", 0, 2}, {"sliced", 10, 1}}, {"reduce", "scale"}));
  const auto few = advise(run, 1);
  EXPECT_EQ(few[0].layout, "borrowed");
  EXPECT_EQ(few[0].predicted_s, 1 + 2 + 1);
  EXPECT_EQ(few[0].break_even.value_or(overtaking{}).passes, 11U);
  const auto many = advise(run, 100);
  EXPECT_EQ(many[0].predicted_s, 1.5 + 10 + 100 + 1);
  EXPECT_EQ(many[1].predicted_s, 1.5 + 10 + 100 + 3 + 1);

  const std::string text = printed(run);
  EXPECT_TRUE(has(text, "convert in  convert back"));
  for (const char* word : {"upload", "down", "staging"}) EXPECT_FALSE(has(text, word));
}

TEST(advice, leaves_the_data_where_it_is_in_a_tie) {
  report run = on_device(made_up_run({{"borrowed", 0, 1}, {"padded", 1, 0.995}}));
  run.shapes[0].min_length = run.shapes[0].max_length;
  EXPECT_EQ(advise(run, 10'000).at(0).layout, "borrowed");
}

TEST(tables, rank_by_total_and_end_with_the_leading_code) {
  report run = made_up_run({{"pitched", 1, 5}, {"flattened", 10, 1}}, {"scale", "reduce"});
  run.advice = advise(run, 100);
  run.advice[0].code = "for_scale();";
  run.advice[1].code = "for_reduce();";
  run.advice[1].measured_s = 120;
  const std::string text = printed(run);
  EXPECT_LT(text.find("\n  flattened"), text.find("\n  pitched"));
  for (const char* part : {"[cpu]", "1.00 s  85%", "Measured end to end: 120 s", "For scale:"}) {
    EXPECT_TRUE(has(text, part));
  }
  EXPECT_TRUE(text.ends_with("    for_reduce();\n"));
  EXPECT_FALSE(has(text, "extrapolated"));
}

TEST(tables, explain_their_words_once_and_only_those_that_they_use) {
  report run = made_up_run({{"flattened", 10, 1}}, {"walk"});
  const std::string text = printed(run);
  for (const char* part :
       {"A recipe is", "one run of its kernel", "A first upload", "walk reads"}) {
    EXPECT_TRUE(has(text, part));
    EXPECT_EQ(text.find(part), text.rfind(part)) << part;
  }
  for (const char* part : {"gather", "peer", "block"}) EXPECT_FALSE(has(text, part));
  first(run, phase_kind::kernel).launch.emplace();  // a kernel file of that name
  EXPECT_FALSE(has(printed(run), "walk reads"));
}

TEST(tables, put_the_recommended_row_first) {
  const std::string text = printed(made_up_run({{"sliced", 9.9, 1}, {"flattened", 10, 1}}));
  EXPECT_LT(text.find("\n  flattened"), text.find("\n  sliced"));
}

TEST(tables, give_several_shapes_a_line_for_each_question) {
  report run =
      made_up_run({{"flattened", 10, 2}, {"sliced", 10, 1}, {"sliced", 244, 1, "textbook"}});
  run.advice = {advise(run, 100).at(0), advise(run, 100).at(0)};
  run.shapes.emplace_back().name = run.advice[1].shape = "more";
  withdraw(run.advice[1], "It is noisy.");
  const std::string text = printed(run);
  EXPECT_TRUE(has(text, "rows   reduce    sliced       2.00x as fast in the kernels  116 s"));
  for (const char* part : {"1.86x", "3.02x", "cannot tell  noise: sliced"})
    EXPECT_TRUE(has(text, part));
  EXPECT_FALSE(has(text, "== rows"));

  first(run, phase_kind::download).status = outcome::failed;
  EXPECT_TRUE(has(printed(run), "FAILED"));
}

TEST(tables, group_what_did_not_run_and_never_rank_it) {
  report run = made_up_run({{"sliced", 1, 1}, {"pitched", 1, 1}, {"padded", 1, 1}});
  for (result& each : run.results) {
    if (each.layout == "sliced") continue;
    each.status = outcome::skipped;
    each.reason = "too much padding";
  }
  first(run, phase_kind::kernel).status = outcome::failed;
  first(run, phase_kind::kernel).reason = "row 3 differs";
  const std::string text = printed(run);
  EXPECT_TRUE(has(text, "Skipped pitched, padded: too much padding"));
  EXPECT_TRUE(has(text, "FAILED reduce on sliced: row 3 differs"));
  EXPECT_FALSE(has(text, "\n  sliced"));
}

TEST(tables, mark_and_explain_doubtful_numbers) {
  report run = made_up_run({{"flattened", 10, 7}});
  first(run, phase_kind::allocate).extrapolated = true;
  result& kernel = first(run, phase_kind::kernel);
  kernel.modelled_placement = kernel.device_busy = true;
  kernel.throttled_samples = 1;
  for (const char* part :
       {"1.00 s*", "tuned~", "7.00 s!?", "* extrapolated", "~ emulated", "! throttled", "? busy"}) {
    EXPECT_TRUE(has(printed(run), part));
  }
}

TEST(tables, say_when_the_link_was_unsteady) {
  report run = made_up_run({{"flattened", 10, 7}});
  run.context.backend = "cuda";
  first(run, phase_kind::kernel).fraction_of_limit = 1.3;
  first(run, phase_kind::download).fraction_of_limit = 1.01;
  EXPECT_FALSE(has(printed(run), "unsteady"));
  first(run, phase_kind::download).fraction_of_limit = 1.3;
  EXPECT_TRUE(has(printed(run), "unsteady"));
  run.context.backend = "cpu";  // where a small copy stays in the cache
  EXPECT_FALSE(has(printed(run), "unsteady"));
}

TEST(tables, say_which_limit_binds_the_transfers) {
  report run = made_up_run({{"flattened", 10, 7}});
  run.context.backend = "cuda";
  for (result& each : run.results) {
    each.bytes = 1 << 30;
    if (each.phase == phase_kind::upload) each.binding_limit = {true, each.first_call ? 0.4 : 0.8};
    if (each.phase == phase_kind::download) each.binding_limit = {false, 0.9};
  }
  const std::string line = transfer_limits(run).value_or("");
  EXPECT_TRUE(has(line, "the link to the GPU, later tuned downloads reach 90%"));
  EXPECT_TRUE(has(line, "the host reading the rows, later tuned uploads reach 80%"));
  EXPECT_TRUE(has(printed(run), "bottleneck"));
}

TEST(tables, show_random_reads_and_peers) {
  report run = made_up_run({{"flattened", 10, 2}}, {"reduce", "gather", "chase"});
  for (result& each : run.results) {
    if (each.workload == "gather" || each.workload == "chase") each.reads = 4'000'000;
  }
  peer& theirs = run.peers.emplace_back();
  static_cast<measurement&>(theirs) = first(run, phase_kind::kernel);
  theirs.name = "cub";
  theirs.time.median_s = 9;
  for (const char* part : {"2.00 M/s", "500 ns", "cub   reduce  9.00 s", "flattened (tuned)\n"}) {
    EXPECT_TRUE(has(printed(run), part));
  }
}

TEST(tables, fit_the_page_with_every_workload) {
  const std::string text =
      printed(made_up_run({{"pointer_structs", 0.0123, 0.00123, "textbook"}},
                          {"scale", "reduce", "matvec", "walk", "smooth", "gather", "chase"}));
  for (const std::string& line : lines_of(text)) EXPECT_LE(line.size(), table_width) << line;
  EXPECT_TRUE(has(text, " first  later\n  layout"));
}

TEST(tables, give_up_free_before_their_spaces) {
  const std::string text = printed(
      made_up_run({{"pointer_structs", 0.0123, 0.00123}}, {"search_thread", "search_warp"}));
  EXPECT_TRUE(has(text, "1.23 ms  85%"));
  EXPECT_TRUE(has(text, "download  search_thread"));
}

TEST(describe, shows_quantiles_a_histogram_and_memory) {
  shape data;
  for (std::uint32_t length = 100; length > 0; --length) data.lengths.push_back(length);
  data.rows = data.max_length = 100;
  data.min_length = 1;
  data.elements = data.payload_bytes = 5050;
  std::ostringstream out;
  print_description(out, data,
                    {{"padded", "tuned", 10'000, ""}, {"embedded", "tuned", 0, "too long"}});
  for (const char* part : {"50.50    1   25      50   75   90   99    100  100", "64-100", "37.0%",
                           "1.98x", "embedded cannot hold it: too long"}) {
    EXPECT_TRUE(has(out.str(), part));
  }
}

TEST(describe, lists_the_catalog_and_the_devices) {
  std::ostringstream out;
  print_catalog(out, {}, {"cpu", "0"});
  EXPECT_TRUE(has(out.str(), "recipes    textbook, tuned\n"));
  EXPECT_TRUE(has(out.str(), "devices    cpu\n           0\n"));
}

TEST(units, keep_three_digits) {
  EXPECT_EQ((names{format_seconds(4.24e-7), format_seconds(0.9996e-3), format_seconds(9.996),
                   format_seconds(1234), format_seconds(0)}),
            (names{"424 ns", "1.00 ms", "10.0 s", "1234 s", "0 s"}));
  EXPECT_EQ((names{format_bytes(80), format_bytes(256 << 20), format_bytes(SIZE_MAX)}),
            (names{"80 B", "256 MiB", "16.0 EiB"}));
  EXPECT_EQ(format_rate(3.15e12), "3150 GB/s");
  EXPECT_EQ(format_count(1'234'567), "1,234,567");
}

TEST(json_report, gives_the_lead_over_flattened_only_where_it_is_sure) {
  const auto lead = [](const std::vector<made_up_case>& cases) {
    report run = made_up_run(cases);
    run.advice = advise(run, 100);
    return nlohmann::json::parse(to_json_text(run))
        .at("advice")
        .at(0)
        .at("lead_over_flattened")
        .dump();
  };
  EXPECT_EQ(lead({{"flattened", 94, 2}, {"sliced", 44, 0.5}}), "3.0");
  EXPECT_EQ(lead({{"flattened", 94, 2}, {"sliced", 94, 1.97}}), "1.0");
  EXPECT_EQ(lead({{"sliced", 44, 0.5}}), "null");
}

TEST(json_report, is_strict_flat_and_has_every_key) {
  report run = made_up_run({{"flattened", 10, 1.23456789}});
  run.advice = advise(run, 1);
  run.context.seed = UINT64_MAX;
  run.context.device = "bad \xFF byte";
  run.ceilings.upload_gbps = NAN;
  run.results[0].status = outcome::skipped;
  const std::string text = to_json_text(run);
  EXPECT_TRUE(text.starts_with("{\n\"schema_version\": 2,"));
  EXPECT_EQ(std::ranges::count(text, '\n'), 16 + std::ssize(run.results) - 1);

  const auto json = nlohmann::json::parse(text);
  EXPECT_EQ(json.at("context").at("seed").dump(), "18446744073709551615");
  EXPECT_EQ(json.at("context").at("device").dump(), "\"bad \uFFFD byte\"");
  EXPECT_TRUE(json.at("ceilings").at("upload_gbps").is_null());
  const auto& skipped = json.at("results").front();
  const auto& kernel = json.at("results").back();
  EXPECT_EQ(skipped.size(), kernel.size());
  EXPECT_TRUE(skipped.at("median_s").is_null() && skipped.at("workload").is_null());
  EXPECT_EQ(skipped.at("status").dump(), R"("skipped")");
  EXPECT_EQ(kernel.at("phase").dump(), R"("kernel")");
  EXPECT_EQ(kernel.at("samples_s").dump(), "[1.23457]");
  EXPECT_EQ(json.at("advice").at(0).at("ranking").at(0).at("layout").dump(), R"("flattened")");
}

TEST(safe_file, checks_a_path_and_leaves_nothing_behind) {
  const scratch_folder folder;
  require_writable(folder.path("new.json"));
  EXPECT_TRUE(has(usage_error_of([&] { require_writable(folder.path("a/b")); }), "No such file"));
  EXPECT_TRUE(has(usage_error_of([&] { require_writable(folder.path("")); }), "Is a directory"));
  EXPECT_EQ(folder.files(), 0);
}

TEST(safe_file, puts_an_incomplete_run_beside_an_earlier_report) {
  const scratch_folder folder;
  const std::string path = folder.path("run.json");
  EXPECT_EQ(save(path, "first", false), path);
  EXPECT_EQ(save(path, "second", true), path);
  EXPECT_EQ(save(path, "third", false), folder.path("run.partial.json"));
  EXPECT_EQ(folder.read("run.json"), "second");
  EXPECT_EQ(folder.read("run.partial.json"), "third");
  EXPECT_EQ(folder.files(), 2);
}

TEST(safe_file, writes_through_links_and_to_devices) {
  const scratch_folder folder;
  std::filesystem::create_symlink("real.json", folder.path("link.json"));
  save(folder.path("link.json"), "text", true);
  EXPECT_EQ(folder.read("real.json"), "text");
  require_writable("/dev/null");
  EXPECT_EQ(save("/dev/null", "text", false), "/dev/null");
}

TEST(safe_file, keeps_the_earlier_report_when_the_disk_fills) {
  const scratch_folder folder;
  const std::string path = folder.write("run.json", "earlier");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tiny{.rlim_cur = 4, .rlim_max = usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tiny);
  EXPECT_THROW(save(path, "more than fits", true), std::system_error);
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_EQ(folder.read("run.json"), "earlier");
  EXPECT_EQ(folder.files(), 1);
}

}  // namespace
}  // namespace layoutbench
