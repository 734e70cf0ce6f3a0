// Times CUB's counterparts of the scans, reductions, compactions, sorts, histograms and merges.
// `mod.rs` describes the requests.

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

// Returns the CUB call for `operation`. The operands are in the order that the registry's case gives them.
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
  if (operation == "sort_keys_u64") return CALL(DeviceRadixSort::SortKeys, workload.in<u64>(0), workload.out<u64>(0), n / 2);
  if (operation == "sort_pairs" || operation == "sort_pairs_bits16") {
    int bits = operation == "sort_pairs" ? 32 : 16;
    return CALL(DeviceRadixSort::SortPairs, workload.in(0), workload.out(0), workload.in(1), workload.out(1), n, 0, bits);
  }
  if (operation == "argsort") {
    // CUB has no argsort, so it sorts pairs. It is given the indices ready made, and a buffer for the sorted keys.
    int* indices = row_offsets(workload, n, 1);
    u32* sorted = static_cast<u32*>(workload.allocate(n * sizeof(u32)));
    return CALL(DeviceRadixSort::SortPairs, workload.in(0), sorted, indices, workload.out<int>(1), n);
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
    return CALL(DeviceHistogram::HistogramEven, workload.in<int>(0), workload.out(1), bins + 1, 0, bins, n);
  }
  if (operation == "merge") {
    int second = workload.operands[1].size / sizeof(u32);
    return CALL(DeviceMerge::MergeKeys, workload.in(0), n, workload.in(1), second, workload.out(2));
  }
  fail("CUB has no " + operation);
}

void load(Workload& workload, std::istream& request) {
  std::string operation;
  int width;
  request >> operation >> width;
  for (Operand operand{}; request >> operand.mode >> operand.size; operand = {}) {
    if (operand.mode != 'i') operand.after = workload.allocate(operand.size);
    if (operand.mode != 'o') {
      operand.before = workload.allocate(operand.size);
      read_operand(operand, "in" + std::to_string(workload.operands.size()));
    }
    workload.operands.push_back(operand);
  }
  workload.call = choose(workload, operation, width);
  check(workload.call(nullptr, workload.scratch_size));
  workload.scratch = workload.allocate(workload.scratch_size);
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
  for (void* allocation : workload.allocations) check(cudaFree(allocation));
  workload = {};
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
      continue;
    }
    verb == "load" ? load(workload, request) : save(workload);
    std::cout << "ok";
  }
}
