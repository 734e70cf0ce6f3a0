// Times CUB's counterparts of Upsweep's operations. `mod.rs` describes the requests.
//
// The program builds with CUB 3.0 and later. Top-k, the segmented scan and the search need CUB 3.5, and with an older
// version the program answers that they are absent.

#include <algorithm>
#include <cstdint>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_merge.cuh>
#include <cub/device/device_partition.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <cub/device/device_select.cuh>
#include <cuda/std/functional>
#include <fstream>
#include <functional>
#include <iostream>
#include <numeric>
#include <sstream>
#include <string>
#include <vector>

#define HAS_CUB_3_5 (CUB_VERSION >= 300500)
#if HAS_CUB_3_5
#include <cub/device/device_find.cuh>
#include <cub/device/device_segmented_scan.cuh>
#include <cub/device/device_topk.cuh>
#include <thrust/iterator/counting_iterator.h>
#endif

using u32 = uint32_t;
using u64 = uint64_t;
// A call into CUB. As usual there, a call with null scratch only reports how much scratch it needs.
using Call = std::function<cudaError_t(void* scratch, size_t& scratch_size)>;

constexpr size_t PIECE = 8 << 20;
constexpr long long DELAY_CYCLES_PER_RUN = 200000;

[[noreturn]] void fail(const std::string& reason) {
  std::cerr << reason << std::endl;
  std::exit(1);
}

void check(cudaError_t status) {
  if (status != cudaSuccess) fail(cudaGetErrorString(status));
}

struct Operand {
  char mode;
  size_t size;
  void* before;  // The contents as they were read. Nothing writes here.
  void* after;   // The buffer that the operation writes.
};

struct Workload {
  std::vector<Operand> operands;
  std::vector<void*> allocations;
  Call call;
  // Puts the outputs in the order that Upsweep gives them. This step is not timed.
  std::function<void()> arrange;
  void* scratch = nullptr;
  size_t scratch_size = 0;

  void* allocate(size_t size) {
    check(cudaMalloc(&allocations.emplace_back(), size));
    return allocations.back();
  }
  void release() {
    for (void* allocation : allocations) check(cudaFree(allocation));
    *this = {};
  }
  template <class T = u32> T* in(int index) { return static_cast<T*>(operands[index].before); }
  template <class T = u32> T* out(int index) { return static_cast<T*>(operands[index].after); }
};

char* staging() {
  static char* pinned = nullptr;
  if (!pinned) check(cudaMallocHost(&pinned, PIECE));
  return pinned;
}

void read_operand(const Operand& operand, const std::string& name) {
  std::ifstream file(name, std::ios::binary);
  for (size_t at = 0; at < operand.size; at += PIECE) {
    size_t size = std::min(PIECE, operand.size - at);
    if (!file.read(staging(), size)) fail("cannot read " + name);
    check(cudaMemcpy(static_cast<char*>(operand.before) + at, staging(), size, cudaMemcpyDefault));
  }
}

void write_operand(const Operand& operand, const std::string& name) {
  std::ofstream(name, std::ios::app).close();
  std::fstream file(name, std::ios::binary | std::ios::in | std::ios::out);
  for (size_t at = 0; at < operand.size; at += PIECE) {
    size_t size = std::min(PIECE, operand.size - at);
    check(cudaMemcpy(staging(), static_cast<char*>(operand.after) + at, size, cudaMemcpyDefault));
    if (!file.write(staging(), size).flush()) fail("cannot write " + name);
  }
}

// CUB marks segments by equal keys rather than by head flags.
void heads_to_keys(u32* heads, int n) {
  std::vector<u32> keys(n);
  check(cudaMemcpy(keys.data(), heads, n * sizeof(u32), cudaMemcpyDefault));
  std::partial_sum(keys.begin(), keys.end(), keys.begin());
  check(cudaMemcpy(heads, keys.data(), n * sizeof(u32), cudaMemcpyDefault));
}

int* row_offsets(Workload& workload, int rows, int width) {
  std::vector<int> offsets(rows + 1);
  for (int row = 0; row <= rows; row++) offsets[row] = row * width;
  void* copy = workload.allocate(offsets.size() * sizeof(int));
  check(cudaMemcpy(copy, offsets.data(), offsets.size() * sizeof(int), cudaMemcpyDefault));
  return static_cast<int*>(copy);
}

// CUB applies its tunings for sums only to this exact operator type.
using Plus = cuda::std::plus<>;

struct Below {
  u32 limit;
  __host__ __device__ bool operator()(u32 x) const { return x < limit; }
};

u32 first_word(const u32* words) {
  u32 word;
  check(cudaMemcpy(&word, words, sizeof word, cudaMemcpyDefault));
  return word;
}

// CUB's partition writes the rejected elements in reverse order, and Upsweep's keeps their order.
void reverse_rest(u32* output, const u32* kept, int n) {
  std::vector<u32> words(n);
  check(cudaMemcpy(words.data(), output, n * sizeof(u32), cudaMemcpyDefault));
  std::reverse(words.begin() + first_word(kept), words.end());
  check(cudaMemcpy(output, words.data(), n * sizeof(u32), cudaMemcpyDefault));
}

#define CALL(function, ...) \
  [=, &workload](void* scratch, size_t& size) { return cub::function(scratch, size, __VA_ARGS__); }

#if HAS_CUB_3_5
// CUB's top-k breaks ties in any way. This checks that each index points at its value, and then replaces the indices
// by those of a stable selection, which Upsweep gives.
void break_ties_stably(Workload& workload, int n, int k) {
  std::vector<float> keys(n), values(k);
  std::vector<u32> indices(k), stable;
  check(cudaMemcpy(keys.data(), workload.in(0), n * sizeof(float), cudaMemcpyDefault));
  check(cudaMemcpy(values.data(), workload.out(1), k * sizeof(float), cudaMemcpyDefault));
  check(cudaMemcpy(indices.data(), workload.out(2), k * sizeof(u32), cudaMemcpyDefault));
  for (int rank = 0; rank < k; rank++) {
    if (keys.at(indices[rank]) != values[rank]) fail("an index of the top-k does not point at its value");
  }
  for (int index = 0; index < n; index++) {
    if (keys[index] >= values.back()) stable.push_back(index);
  }
  std::stable_sort(stable.begin(), stable.end(), [&](u32 a, u32 b) { return keys[a] > keys[b]; });
  stable.resize(k);
  check(cudaMemcpy(workload.out(2), stable.data(), k * sizeof(u32), cudaMemcpyDefault));
}

// CUB's top-k takes one row and leaves its results in no order, so a sort of those results follows it.
Call sorted_top_k(Workload& workload, int n) {
  namespace execution = cuda::execution;
  int k = workload.operands[1].size / sizeof(float);
  float* values = static_cast<float*>(workload.allocate(k * sizeof(float)));
  u32* indices = static_cast<u32*>(workload.allocate(k * sizeof(u32)));
  auto any_order = execution::require(execution::determinism::not_guaranteed, execution::output_ordering::unsorted);
  Call select = CALL(DeviceTopK::MaxPairs, workload.in<float>(0), values, thrust::counting_iterator<u32>(0), indices, n, k, any_order);
  Call sort = CALL(DeviceRadixSort::SortPairsDescending, values, workload.out<float>(1), indices, workload.out(2), k);
  workload.arrange = [=, &workload] { break_ties_stably(workload, n, k); };
  return [=](void* scratch, size_t& size) {
    size_t sort_size = size;
    check(select(scratch, size));
    check(sort(scratch, sort_size));
    size = std::max(size, sort_size);
    return cudaSuccess;
  };
}
#endif

// Returns the CUB call for `operation`, or an empty one if this version of CUB has none. The operands are in the order
// that the registry's case gives them.
Call choose(Workload& workload, const std::string& operation, int width) {
  int n = workload.operands[0].size / sizeof(u32);
  if (operation == "scan") {
    u32* output = workload.out(workload.operands.size() - 1);
    u32* input = workload.operands[0].mode == 'm' ? output : workload.in(0);
    return CALL(DeviceScan::ExclusiveSum, input, output, n);
  }
  if (operation == "scan_f32") return CALL(DeviceScan::ExclusiveSum, workload.in<float>(0), workload.out<float>(1), n);
  if (operation == "scan_segments") {
    heads_to_keys(workload.in(1), n);
    return CALL(DeviceScan::ExclusiveSumByKey, workload.in(1), workload.in(0), workload.out(2), n);
  }
  if (operation == "reduce") return CALL(DeviceReduce::Sum, workload.in(0), workload.out(1), n);
  if (operation == "select") return CALL(DeviceSelect::Flagged, workload.in(0), workload.in(1), workload.out(2), workload.out(3), n);
  if (operation == "select_u8") return CALL(DeviceSelect::Flagged, workload.in<uint8_t>(0), workload.in<uint8_t>(1), workload.out<uint8_t>(2), workload.out(3), 4 * n);
  if (operation == "scan_by_key") return CALL(DeviceScan::ExclusiveSumByKey, workload.in(1), workload.in(0), workload.out(2), n);
  if (operation == "reduce_segments") {
    int segments = workload.operands[2].size / sizeof(u32);
    return CALL(DeviceSegmentedReduce::Sum, workload.in(0), workload.out(2), segments, workload.in<int>(1), workload.in<int>(1) + 1);
  }
  if (operation == "reduce_by_key") {
    return CALL(DeviceReduce::ReduceByKey, workload.in(1), workload.out(3), workload.in(0), workload.out(2), workload.out(4), Plus{}, n);
  }
  if (operation == "count_below") {
    Below below{first_word(workload.in(2))};
    return CALL(DeviceReduce::TransformReduce, workload.in(0), workload.out(1), n, Plus{}, below, u32{0});
  }
  if (operation == "unique") return CALL(DeviceSelect::Unique, workload.in(0), workload.out(1), workload.out(2), n);
  if (operation == "select_if" || operation == "partition") {
    Below below{first_word(workload.in(3))};
    if (operation == "select_if") return CALL(DeviceSelect::If, workload.in(0), workload.out(1), workload.out(2), n, below);
    workload.arrange = [=, &workload] { reverse_rest(workload.out(1), workload.out(2), n); };
    return CALL(DevicePartition::If, workload.in(0), workload.out(1), workload.out(2), n, below);
  }
  if (operation == "sort_keys") return CALL(DeviceRadixSort::SortKeys, workload.in(0), workload.out(0), n);
  if (operation == "sort_keys_u8") return CALL(DeviceRadixSort::SortKeys, workload.in<uint8_t>(0), workload.out<uint8_t>(0), 4 * n);
  if (operation == "sort_keys_u64") return CALL(DeviceRadixSort::SortKeys, workload.in<u64>(0), workload.out<u64>(0), n / 2);
  if (operation == "sort_pairs" || operation == "sort_pairs_bits16") {
    int bits = operation == "sort_pairs" ? 32 : 16;
    return CALL(DeviceRadixSort::SortPairs, workload.in(0), workload.out(0), workload.in(1), workload.out(1), n, 0, bits);
  }
  if (operation == "argsort") {
    // The width is the number of low bits that the keys are sorted by.
    // CUB has no argsort, so it sorts pairs. It is given the indices ready made, and a buffer for the sorted keys.
    int* indices = row_offsets(workload, n, 1);
    u32* sorted = static_cast<u32*>(workload.allocate(n * sizeof(u32)));
    return CALL(DeviceRadixSort::SortPairs, workload.in(0), sorted, indices, workload.out<int>(1), n, 0, width);
  }
  if (operation == "sort_rows") {
    int* offsets = row_offsets(workload, n / width, width);
    return CALL(DeviceSegmentedSort::SortKeys, workload.in(0), workload.out(0), n, n / width, offsets, offsets + 1);
  }
  if (operation == "sort_segments") {
    int segments = workload.operands[1].size / sizeof(u32) - 1;
    int* offsets = workload.in<int>(1);
    return CALL(DeviceSegmentedSort::StableSortKeys, workload.in(0), workload.out(0), n, segments, offsets, offsets + 1);
  }
  if (operation.rfind("histogram", 0) == 0) {
    int bins = workload.operands[1].size / sizeof(u32);
    if (operation == "histogram_u8") return CALL(DeviceHistogram::HistogramEven, workload.in<uint8_t>(0), workload.out(1), bins + 1, 0, bins, 4 * n);
    if (operation == "histogram_f32") return CALL(DeviceHistogram::HistogramEven, workload.in<float>(0), workload.out(1), bins + 1, 0.f, 1.f, n);
    if (operation == "histogram_f64") return CALL(DeviceHistogram::HistogramEven, workload.in<double>(0), workload.out(1), bins + 1, 0., 1., n / 2);
    return CALL(DeviceHistogram::HistogramEven, workload.in<int>(0), workload.out(1), bins + 1, 0, bins, n);
  }
  if (operation == "merge") {
    int second = workload.operands[1].size / sizeof(u32);
    return CALL(DeviceMerge::MergeKeys, workload.in(0), n, workload.in(1), second, workload.out(2));
  }
#if HAS_CUB_3_5
  if (operation == "top_k" && width == n) return sorted_top_k(workload, n);
  if (operation == "scan_by_offsets" || operation == "scan_rows") {
    bool has_rows = operation == "scan_rows";
    int segments = has_rows ? n / width : workload.operands[1].size / sizeof(u32) - 1;
    int* offsets = has_rows ? row_offsets(workload, segments, width) : workload.in<int>(1);
    u32* output = workload.out(workload.operands.size() - 1);
    return CALL(DeviceSegmentedScan::ExclusiveSegmentedSum, workload.in(0), output, offsets, offsets + 1, segments);
  }
  if (operation == "search") {
    int probes = workload.operands[1].size / sizeof(u32);
    return CALL(DeviceFind::LowerBound, workload.in(0), n, workload.in(1), probes, workload.out(2), cuda::std::less<>{});
  }
#endif
  return {};
}

// Loads a workload, and returns the reply.
std::string load(Workload& workload, std::istream& request) {
  std::string operation;
  int width;
  request >> operation >> width;
  for (Operand operand{}; request >> operand.mode >> operand.size; operand = {}) {
    if (operand.mode != 'i') operand.after = workload.allocate(operand.size);
    if (operand.mode != 'o') {
      operand.before = workload.allocate(operand.size);
      read_operand(operand, "in" + std::to_string(workload.operands.size()));
    }
    // A sort writes into a second buffer, which starts blank like any other output.
    if (operand.mode == 'm' && operation.rfind("sort", 0) == 0) operand.mode = 'o';
    workload.operands.push_back(operand);
  }
  workload.call = choose(workload, operation, width);
  if (!workload.call) {
    workload.release();
    return "absent: this version has no " + operation + " of this shape";
  }
  check(workload.call(nullptr, workload.scratch_size));
  workload.scratch = workload.allocate(std::max<size_t>(workload.scratch_size, 1));
  return "ok";
}

// Holds the GPU back while the host queues the runs, so that no run waits for its own launches.
__global__ void delay(long long cycles) {
  for (long long start = clock64(); clock64() - start < cycles;) {}
}

void time_runs(Workload& workload, int runs) {
  std::vector<cudaEvent_t> events(2 * runs);
  for (cudaEvent_t& event : events) check(cudaEventCreate(&event));
  delay<<<1, 1>>>(runs * DELAY_CYCLES_PER_RUN);
  for (int run = 0; run < runs; run++) {
    for (const Operand& operand : workload.operands) {
      if (operand.mode == 'o') check(cudaMemsetAsync(operand.after, 0, operand.size));
      if (operand.mode == 'm') check(cudaMemcpyAsync(operand.after, operand.before, operand.size, cudaMemcpyDefault));
    }
    check(cudaEventRecord(events[2 * run]));
    check(workload.call(workload.scratch, workload.scratch_size));
    check(cudaEventRecord(events[2 * run + 1]));
  }
  check(cudaDeviceSynchronize());
  for (int run = 0; run < runs; run++) {
    float milliseconds;
    check(cudaEventElapsedTime(&milliseconds, events[2 * run], events[2 * run + 1]));
    std::cout << 1000 * milliseconds << ' ';
  }
  for (cudaEvent_t event : events) check(cudaEventDestroy(event));
}

void save(Workload& workload) {
  if (workload.arrange) workload.arrange();
  for (size_t index = 0; index < workload.operands.size(); index++) {
    if (workload.operands[index].after) write_operand(workload.operands[index], "out" + std::to_string(index));
  }
  workload.release();
}

int main() {
  cudaDeviceProp device;
  check(cudaGetDeviceProperties(&device, 0));
  staging();
  std::cout << "CUB " << CUB_MAJOR_VERSION << '.' << CUB_MINOR_VERSION << " on " << device.name << std::endl;
  Workload workload;
  for (std::string line; std::getline(std::cin, line); std::cout << std::endl) {
    std::istringstream request(line);
    std::string verb;
    request >> verb;
    if (int runs; verb == "time" && request >> runs) {
      time_runs(workload, runs);
    } else if (verb == "load") {
      std::cout << load(workload, request);
    } else {
      save(workload);
      std::cout << "ok";
    }
  }
}
