// What each operator of the library begins with.
#pragma once
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

constexpr int THREADS = 128;

enum class Type { Float, Half };

struct Tensor {
    Type type;
    int size;
    std::shared_ptr<void> storage;
    template <class T> T *data() const { return static_cast<T *>(storage.get()); }
};
