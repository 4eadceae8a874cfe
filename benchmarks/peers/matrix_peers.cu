// cuBLAS's batched products of matrices, and of matrices and vectors. A call takes matrices of one
// size, so mixed ones are first sorted into groups, which is not charged.
#include <map>

#include "benchmarks/cases/matmul.cuh"
#include "benchmarks/peers/support.cuh"

namespace layoutbench {
namespace {

enum class product : std::uint8_t { matvec, matmul };
enum class batching : std::uint8_t { strided, pointers, grouped };

/// `count` products of height × depth and depth × width.
struct size_group {
  int height;
  int depth;
  int width;
  int count = 0;
  std::size_t first = 0;                // among all matrices, once they are sorted
  std::array<std::size_t, 3> starts{};  // of its left factors, its right ones and its products

  [[nodiscard]] std::int64_t elements(std::size_t operand) const {
    return std::int64_t{operand == 1 ? depth : height} * (operand == 0 ? depth : width);
  }
};

template <class T>
struct matrix_move {
  const T* from;
  T* to;
  std::int64_t elements;
};

template <class T>
struct move_matrices {
  static constexpr std::size_t lanes = 32;
  const matrix_move<T>* moves;

  __device__ void operator()(std::size_t thread) const {
    const matrix_move<T> own = moves[thread / lanes];
    for (auto i = static_cast<std::int64_t>(thread % lanes); i < own.elements; i += lanes)
      own.to[i] = own.from[i];
  }
};

template <class T>
std::shared_ptr<T> on_device(const std::vector<T>& values) {
  const auto placed = device_array<T>(values.size());
  device::copy(placed.get(), values.data(), values.size() * sizeof(T), layouts::direction::upload,
               nullptr);
  device::wait(nullptr);
  return placed;
}

template <class T>
void run_moves(const std::vector<matrix_move<T>>& moves) {
  const auto placed = on_device(moves);
  layouts::for_each_index<device>(moves.size() * move_matrices<T>::lanes,
                                  move_matrices<T>{placed.get()});
  device::wait(nullptr);
}

template <class T>
struct write_pointer {
  T** table;
  T* first;
  std::int64_t stride;

  __device__ void operator()(std::size_t i) const { table[i] = first + i * stride; }
};

/// The three operands of all products, by size.
template <class T>
class sorted_operands {
 public:
  sorted_operands(const peer_input& input, product kind) : kind_(kind), sizes_(*input.shape.sizes) {
    const T* right =
        kind == product::matvec
            ? input.call.input<T>()
            : workloads::product_input<T>(input.call.input_bytes, input.shape.rows).factors;
    values = {rows_for<T>(input).values, const_cast<T*>(right), input.call.output<T>()};
    if (input.shape.equal_matrices()) {
      groups.push_back(group_of(0));
      groups[0].count = static_cast<int>(input.shape.rows);
    } else {
      sort();
    }
  }

  /// A pointer to each matrix of an operand, in the order of the groups.
  [[nodiscard]] std::shared_ptr<T*> pointers(std::size_t operand) const {
    const auto table = device_array<T*>(sizes_.count());
    for (const size_group& each : groups) {
      layouts::for_each_index<device>(
          each.count,
          write_pointer<T>{table.get() + each.first, values.at(operand) + each.starts.at(operand),
                           each.elements(operand)});
    }
    return table;
  }

  /// Puts the products where the workload has them.
  void finish() const { run_moves(way_back_); }

  std::vector<size_group> groups;
  std::array<T*, 3> values{};

 private:
  [[nodiscard]] size_group group_of(std::size_t matrix) const {
    const layouts::matrix_size size = sizes_[matrix];
    return {static_cast<int>(size.height), static_cast<int>(size.width),
            static_cast<int>(kind_ == product::matvec ? 1 : workloads::product_width(size))};
  }

  void sort() {
    std::map<std::pair<int, int>, size_group> by_size;
    const auto find = [&](std::size_t matrix) -> size_group& {
      const size_group own = group_of(matrix);
      return by_size.try_emplace({own.height, own.depth}, own).first->second;
    };
    for (std::size_t m = 0; m < sizes_.count(); ++m) ++find(m).count;
    // Their launches must all fit in the stream's queue.
    if (by_size.size() > 512)
      throw skipped("there are more than 512 sizes, each a call of its own");

    std::array<std::size_t, 3> room{};
    for (auto& [size, each] : by_size) {
      each.starts = room;
      for (std::size_t operand = 0; operand < 3; ++operand)
        room.at(operand) +=
            layouts::round_up<std::size_t>(each.count * each.elements(operand), 256 / sizeof(T));
      each.first = groups.empty() ? 0 : groups.back().first + groups.back().count;
      if (each.elements(0) > 0) groups.push_back(each);
    }
    std::array<T*, 3> next = values;
    for (std::size_t operand = 0; operand < 3; ++operand) {
      sorted_.at(operand) = device_array<T>(room.at(operand));
      values.at(operand) = sorted_.at(operand).get();
    }
    clear(values[2], room[2]);  // which is the product of a matrix with no columns

    std::vector<matrix_move<T>> way_in;
    for (std::size_t m = 0; m < sizes_.count(); ++m) {
      size_group& own = find(m);
      for (std::size_t operand = 0; operand < 3; ++operand) {
        const std::int64_t elements = own.elements(operand);
        T* given = std::exchange(next.at(operand), next.at(operand) + elements);
        T* sorted = values.at(operand) + own.starts.at(operand);
        own.starts.at(operand) += elements;
        operand < 2 ? way_in.push_back({given, sorted, elements})
                    : way_back_.push_back({sorted, given, elements});
      }
    }
    run_moves(way_in);
  }

  product kind_;
  layouts::matrix_sizes sizes_;
  std::array<std::shared_ptr<T>, 3> sorted_;
  std::vector<matrix_move<T>> way_back_;
};

template <class T, class ForFloat, class ForDouble>
auto for_type(ForFloat for_float, ForDouble for_double) {
  return std::get<std::is_same_v<T, float> ? 0 : 1>(std::pair{for_float, for_double});
}

// To cuBLAS a row-major matrix is its own transpose, so a product's factors change places.

template <class T>
class cublas_calls {
 public:
  cublas_calls(const peer_input& input, product kind, batching way)
      : operands(input, kind), kind_(kind), way_(way) {
    if (way == batching::strided) return;
    pointers_ = {operands.pointers(0), operands.pointers(1), operands.pointers(2)};
    for (const size_group& each : operands.groups) {
      heights_.push_back(each.height);
      depths_.push_back(each.depth);
      widths_.push_back(each.width);
      counts_.push_back(each.count);
    }
  }

  void launch() const {
    if (way_ == batching::grouped) return check(grouped(), "cublasGemmGroupedBatched");
    for (const size_group& each : operands.groups)
      way_ == batching::strided ? check(strided(each), "cuBLAS's strided product")
                                : check(by_pointers(each), "cuBLAS's batched product");
  }

  sorted_operands<T> operands;

 private:
  static constexpr T one = 1;
  static constexpr T zero = 0;

  [[nodiscard]] cublasStatus_t strided(const size_group& all) const {
    const T* a = operands.values[0] + all.starts[0];
    const T* b = operands.values[1] + all.starts[1];
    T* c = operands.values[2] + all.starts[2];
    if (kind_ == product::matvec) {
      return for_type<T>(cublasSgemvStridedBatched, cublasDgemvStridedBatched)(
          library_.get(), CUBLAS_OP_T, all.depth, all.height, &one, a, all.depth, all.elements(0),
          b, 1, all.elements(1), &zero, c, 1, all.elements(2), all.count);
    }
    return for_type<T>(cublasSgemmStridedBatched, cublasDgemmStridedBatched)(
        library_.get(), CUBLAS_OP_N, CUBLAS_OP_N, all.width, all.height, all.depth, &one, b,
        all.width, all.elements(1), a, all.depth, all.elements(0), &zero, c, all.width,
        all.elements(2), all.count);
  }

  [[nodiscard]] cublasStatus_t by_pointers(const size_group& all) const {
    T* const* a = pointers_[0].get() + all.first;
    T* const* b = pointers_[1].get() + all.first;
    T* const* c = pointers_[2].get() + all.first;
    if (kind_ == product::matvec) {
      return for_type<T>(cublasSgemvBatched, cublasDgemvBatched)(
          library_.get(), CUBLAS_OP_T, all.depth, all.height, &one, a, all.depth, b, 1, &zero, c, 1,
          all.count);
    }
    return for_type<T>(cublasSgemmBatched, cublasDgemmBatched)(
        library_.get(), CUBLAS_OP_N, CUBLAS_OP_N, all.width, all.height, all.depth, &one, b,
        all.width, a, all.depth, &zero, c, all.width, all.count);
  }

  [[nodiscard]] cublasStatus_t grouped() const {
    const std::size_t count = counts_.size();
    const std::vector<cublasOperation_t> plain(count, CUBLAS_OP_N);
    return for_type<T>(cublasSgemmGroupedBatched, cublasDgemmGroupedBatched)(
        library_.get(), plain.data(), plain.data(), widths_.data(), heights_.data(), depths_.data(),
        std::vector<T>(count, one).data(), pointers_[1].get(), widths_.data(), pointers_[0].get(),
        depths_.data(), std::vector<T>(count, zero).data(), pointers_[2].get(), widths_.data(),
        static_cast<int>(count), counts_.data());
  }

  product kind_;
  batching way_;
  std::shared_ptr<cublasContext> library_ =
      own<cublasHandle_t>("cublasCreate", cublasCreate, cublasDestroy);
  std::array<std::shared_ptr<T*>, 3> pointers_;
  std::vector<int> heights_;
  std::vector<int> depths_;
  std::vector<int> widths_;
  std::vector<int> counts_;
};

template <class T, product Kind, batching Way>
ready_kernel cublas(const peer_input& input) {
  const auto calls = std::make_shared<const cublas_calls<T>>(input, Kind, Way);
  return {[calls] { calls->launch(); }, [calls] { calls->operands.finish(); }};
}

bool equal(const shape_summary& shape) { return shape.equal_matrices(); }
bool mixed(const shape_summary& shape) { return !shape.equal_matrices(); }

template <class T, product Kind>
void add_peers(std::vector<kernel_peer>& to, const std::string& name, const char* workload) {
  using enum batching;
  to.insert(to.end(), {{name, workload, cublas<T, Kind, strided>, typeid(T), equal},
                       {name + "_pointers", workload, cublas<T, Kind, pointers>, typeid(T), equal},
                       {name + "_each_size", workload, cublas<T, Kind, strided>, typeid(T), mixed},
                       {name + "_each_size_pointers", workload, cublas<T, Kind, pointers>,
                        typeid(T), mixed}});
  if (Kind == product::matmul)
    to.push_back({name + "_grouped", workload, cublas<T, Kind, grouped>, typeid(T), mixed});
}

}  // namespace

std::vector<kernel_peer> matrix_peers() {
  std::vector<kernel_peer> all;
  add_peers<float, product::matvec>(all, "cublas_gemv", "matvec");
  add_peers<double, product::matvec>(all, "cublas_gemv", "matvec");
  add_peers<float, product::matmul>(all, "cublas_gemm", "matmul");
  add_peers<double, product::matmul>(all, "cublas_gemm", "matmul");
  return all;
}

}  // namespace layoutbench
