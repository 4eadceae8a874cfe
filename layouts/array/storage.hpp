// What an array owns and does, apart from its types.
#pragma once

#include <bit>

#include "layouts/structure/tile_cache.hpp"
#include "layouts/transfer/kernels.cuh"
#include "layouts/transfer/textbook.hpp"

#ifdef __CUDACC__
#include "layouts/transfer/pipeline.cuh"
#endif

namespace layouts::detail {

inline void transfer_tuned(host /*space*/, const transfer_job& job,
                           const layout_kernels& /*none*/) {
  transfer_in_place(job);
}

template <class View, class Space>
layout_kernels kernels_for() {
#ifdef __CUDACC__
  if constexpr (std::is_same_v<Space, device>) {
    return {reinterpret_cast<const void*>(link_kernel<View, sent_windows>),
            reinterpret_cast<const void*>(place_kernel<View>),
            reinterpret_cast<const void*>(inspect_kernel<View>)};
  }
#endif
  return {};
}

template <class Space>
class storage {
  static constexpr bool on_device = !std::is_same_v<Space, host>;

 public:
  /// Only allocates, for a `shape` or, where the caller builds the tables, an `extent`.
  template <class Rows>
  storage(const any_layout& layout, const layout_kernels& kernels, const Rows& rows,
          const options& how, const std::optional<matrix_sizes>& sizes)
      : staging_(staging::or_default(how.staging)),
        kernels_(kernels),
        tuned_(how.recipe == recipe::tuned),
        device_(how.device < 0 ? Space::current() : how.device),
        design_(make_blueprint(layout, rows, how)),
        placed_(allocate(how, sizes)) {}

  storage(const any_layout& layout, const layout_kernels& kernels, const layouts::shape& rows,
          const options& how)
      : storage(layout, kernels, rows, how, rows.sizes()) {}

  static footprint measure(const any_layout& layout, const layouts::shape& rows,
                           const options& how) {
    const arena wanted =
        make_blueprint(layout, rows, how).arrange(nullptr, Space::usual_pitch).memory;
    const std::optional<matrix_sizes>& sizes = rows.sizes();
    const std::size_t size_bytes = sizes ? sizes->lines().bytes() + sizes->columns().bytes() : 0;
    return {wanted.bytes() + size_bytes, wanted.table_bytes() + size_bytes, wanted.has_records()};
  }

  static placement placement_for(const any_layout& layout, const options& how) {
    if (how.record_alignment > largest_alignment || std::popcount(how.record_alignment) > 1) {
      throw error("record_alignment must be a power of two, up to " +
                  std::to_string(largest_alignment));
    }
    const bool textbook = how.recipe == recipe::textbook;
    return {textbook, spacing_for(layout, textbook ? 0 : how.record_alignment), on_device};
  }

  void upload(const source& rows, const transfer& how, upload_mode mode = {}) {
    const std::scoped_lock one_transfer(mutex_);
    const typename Space::guard own(device_);
    prepare(rows, how);
    if (!has_tables_) upload_sizes(how.stream);
    if (rows.chosen != nullptr && placed_.memory.per_record() && !has_tables_) {
      // Members find their records through the tables.
      separate_.upload_tables(how.stream);
      tables_are_built(how.stream);
    }
    run(direction::upload, rows, how, [] {}, mode);
    if (has_tables_) return;
    tables_are_built(how.stream);
    fill_padding(how.stream);
  }

  /// If it throws for a wrong length, the host's rows are as they were.
  void download(const source& rows, const transfer& how) {
    download(rows, how, [&, this] {
      if (!rows.resizes_rows()) require_lengths(rows, *staging_);
    });
  }

  /// The same with the caller's own `check`, which comes before the host's rows change.
  void download(const source& rows, const transfer& how, function_ref<void()> check) {
    require_tables();
    const std::scoped_lock one_transfer(mutex_);
    const typename Space::guard own(device_);
    prepare(rows, how);
    try {
      run(direction::download, rows, how, check);
    } catch (const shape_error&) {
      // No length is wrong for rows that resize, so they are spared a pass that checks them first.
      if (!rows.resizes_rows()) throw;
      resize(rows);
      run(direction::download, rows, how, check);
    }
  }

  void require_lengths(const source& rows, staging& with) const {
    require_count(rows);
    host_side{design_.shape(), rows, host_bytes(rows)}.check_all(with.threads());
  }

  void require_tables() const {
    if (!has_tables_) throw error("the array has had no upload yet");
  }

  /// Comes before the tables are built.
  void upload_sizes(stream_t stream) const { sizes_.upload(stream); }

  /// For an array that gets no upload, from its shape alone.
  void build_tables(const transfer& how) {
    if (on_device && !placed_.memory.per_record()) {
      const indexed_rows no_values{extent().rows,
                                   [](std::size_t) { return std::span<const std::byte>(); }};
      return upload(source_of(no_values), how, {.values = false});
    }
    const typename Space::guard own(device_);
    upload_sizes(how.stream);
    placed_.memory.per_record() ? separate_.upload_tables(how.stream)
                                : design_.link_in_place(placed_, staging_->threads());
    tables_are_built(how.stream);
  }

  void tables_are_built(stream_t stream) {
    has_tables_ = true;
    if (!has_pointers()) return;
    if constexpr (on_device) {
      start_hash(placed_.hashes, stream);
    } else {
      host_hash_ = hash_on_host();
    }
  }

  using padding_filler = void (*)(const storage&, const void* value, stream_t);

  /// Fills it now, if there are tables, and again whenever an upload has overwritten it.
  void keep_padding(padding_filler fill, const void* value, stream_t stream) {
    padding_ = allocate_in<host>(design_.layout().element_bytes);
    std::memcpy(padding_.get(), value, design_.layout().element_bytes);
    fill_ = fill;
    fill_padding(stream);
  }

  const layouts::extent& extent() const { return design_.extent(); }
  const layouts::shape& shape() const { return design_.shape(); }
  const arrangement& placed() const { return placed_; }
  const any_view& view() const { return placed_.view; }
  int device_number() const { return device_; }

  layouts::plan plan() const {
    require_tables();
    const arena& memory = placed_.memory;
    const bool sparse = memory.per_record() ||
                        (!memory.flat() && memory.value_bytes() >= far_apart * extent().rows);
    return {placed_.shape,        memory.flat(), sparse,        placed_.tiles,
            !memory.per_record(), device_,       &other_tiles_, sizes_.on_host()};
  }

  std::vector<std::span<std::byte>> allocations() const {
    std::vector<std::span<std::byte>> all = separate_.allocations();
    if (placed_.memory.bytes() > 0) all.emplace_back(memory_.get(), placed_.memory.bytes());
    for (const std::span<std::byte> table : sizes_.memory()) {
      if (!table.empty()) all.push_back(table);
    }
    return all;
  }

 private:
  static blueprint make_blueprint(const any_layout& layout, const layouts::shape& rows,
                                  const options& how) {
    return {layout, rows, placement_for(layout, how), staging::or_default(how.staging)->threads()};
  }
  static blueprint make_blueprint(const any_layout& layout, const layouts::extent& rows,
                                  const options& how) {
    return {layout, rows, placement_for(layout, how)};
  }

  arrangement allocate(const options& how, const std::optional<matrix_sizes>& sizes) {
    const typename Space::guard own(device_);
    Space::refuse_capture(how.stream, "the making of an array");
    arrangement placed = allocate_for<Space>(design_, memory_, how.memory, how.stream);
    sizes_ = {sizes, how.memory, how.stream};
    placed.shape = sizes_.in(extent());
    if (extent().rows == 0 && placed.memory.bytes() > 0) {
      // No row links anything, and yet a table of offsets has its one entry.
      const std::string zeros(placed.memory.bytes(), '\0');
      Space::copy(placed.memory.base(), zeros.data(), zeros.size(), direction::upload, how.stream);
      Space::wait(how.stream);
    }
    if (placed.memory.per_record()) {
      if (!design_.knows_lengths())
        throw error("the textbook recipe allocates records for host rows only; use the tuned one");
      separate_.allocate(design_, placed, how);
    }
    return placed;
  }

  void fill_padding(stream_t stream) const {
    if (fill_ != nullptr && has_tables_) fill_(*this, padding_.get(), stream);
  }

  /// The size of one element of the host's rows.
  std::size_t host_bytes(const source& rows) const {
    return rows.chosen != nullptr ? rows.chosen->host_bytes : design_.layout().element_bytes;
  }

  void require_count(const source& rows) const {
    if (rows.rows() == extent().rows) return;
    throw shape_error("the host has " + std::to_string(rows.rows()) + " rows where the array has " +
                      std::to_string(extent().rows));
  }

  void prepare(const source& rows, const transfer& how) {
    Space::refuse_capture(how.stream, "an upload or a download");
    staging_ = staging::or_default(how.staging);
    require_count(rows);
    if (has_tables_ && has_pointers() && !pointers_are_as_built(how.stream)) {
      throw error(
          "a kernel has changed the array's pointers or lengths, and may change only its "
          "elements; layouts::deep_copy follows pointers that move");
    }
    if constexpr (on_device) {
      if (!design_.knows_lengths()) fetch_lengths(how.stream);
    }
    if (extent().elements > 0) require_host_memory(rows);
  }

  void run(direction way, const source& rows, const transfer& how,
           function_ref<void()> before_writing, upload_mode mode = {}) {
    if (rows.rows() == 0) return before_writing();
    const auto turn = staging_->take_turn();
    const bool checked = way == direction::download && !rows.resizes_rows();
    const auto restore_padding = [&, this] { fill_padding(how.stream); };
    const transfer_job job{way,
                           {shape(), rows, host_bytes(rows), checked},
                           design_,
                           placed_,
                           !has_tables_,
                           *staging_,
                           how.stream,
                           before_writing,
                           restore_padding,
                           mode};
    if (tuned_ || rows.chosen != nullptr) {
      transfer_tuned(Space{}, job, kernels_);
    } else if (placed_.memory.per_record()) {
      separate_.transfer(job);
    } else {
      transfer_directly<Space>(job);
    }
    staging_->trim_image();
  }

  void require_host_memory(const source& rows) const {
    const auto row_at = [&](std::size_t row) {
      segment found{};
      rows.segments(row, 1, &found);
      return found;
    };
    if (const segment first = row_at(shape().locate(0, 0).row);
        first.count > 0 && first.host != nullptr)
      require_readable(first.host, "the rows' values");
    if (rows.flat() == nullptr) return;
    // Threads check only their own rows, and find them in flat memory by the array's offsets.
    const segment last = row_at(rows.rows() - 1);
    const std::size_t bytes = host_bytes(rows);
    if (last.host + last.count * bytes != rows.flat() + extent().elements * bytes) {
      throw shape_error("the host's offsets do not span the array's " +
                        std::to_string(extent().elements) + " elements");
    }
  }

  void resize(const source& rows) {
    const std::size_t bytes =
        extent().rows * row_header_bytes + extent().elements * host_bytes(rows);
    staging_->threads().for_each(shape().blocks(), bytes, [&, this](std::size_t block) {
      const block_lengths lengths = shape().lengths_in(block);
      rows.resize(block * block_rows, shape().rows_in(block), lengths.data());
    });
  }

  // Transfers go by where the rows were put, so they would miss a pointer that has moved.

  bool has_pointers() const { return placed_.memory.has_records() && extent().rows > 0; }

  bool pointers_are_as_built(stream_t stream) const {
    if constexpr (on_device) {
      start_hash(placed_.hashes + 1, stream);
      const auto both = Space::read(
          reinterpret_cast<const std::array<std::uint64_t, 2>*>(placed_.hashes), stream);
      return both[0] == both[1];
    } else {
      return host_hash_ == hash_on_host();
    }
  }

  std::uint64_t hash_on_host() const {
    std::atomic<std::uint64_t> sum = 0;
    staging_->threads().for_each_range(extent().rows, extent().rows * row_header_bytes,
                                       [&, this](std::size_t first, std::size_t last) {
                                         sum += design_.layout().hash_rows(view(), first, last);
                                       });
    return sum;
  }

#ifdef __CUDACC__
  void inspect(std::byte* lengths, std::uint64_t* hash, stream_t stream) const {
    launch_untyped("inspect_kernel", kernels_.inspect, extent().windows(), team_threads, stream,
                   {view().bytes(), &lengths, &hash});
  }

  void start_hash(std::uint64_t* hash, stream_t stream) const {
    fill_bytes(hash, 0, sizeof(*hash), stream);
    inspect(nullptr, hash, stream);
  }

  /// An array that was made on the device gets its host shape at its first transfer.
  void fetch_lengths(stream_t stream) {
    const std::size_t bytes = extent().rows * sizeof(std::uint32_t);
    const unique_memory<device> written = allocate_in<device>(bytes);
    const unique_memory<host> lengths = allocate_in<host>(bytes);
    inspect(written.get(), nullptr, stream);
    device::copy(lengths.get(), written.get(), bytes, direction::download, stream);
    device::wait(stream);
    const auto read = [&](std::size_t first, std::size_t count, std::uint32_t* out) {
      std::memcpy(out, lengths.get() + first * sizeof(*out), count * sizeof(*out));
    };
    const layouts::shape fetched(extent().rows, read, staging_->threads());
    design_.learn(fetched, staging_->threads());
  }
#else
  void start_hash(std::uint64_t* hash, stream_t stream) const;
  void fetch_lengths(stream_t stream);
#endif

  std::mutex mutex_;                  // even a download changes what follows
  std::shared_ptr<staging> staging_;  // keeps the default staging alive between transfers
  layout_kernels kernels_;
  bool tuned_;
  int device_;
  blueprint design_;
  unique_memory<Space> memory_;
  separate_records<Space> separate_;
  placed_sizes<Space> sizes_;
  arrangement placed_;
  mutable tile_cache other_tiles_;
  padding_filler fill_ = nullptr;
  unique_memory<host> padding_;  // its value
  std::uint64_t host_hash_ = 0;
  bool has_tables_ = false;
};

}  // namespace layouts::detail
