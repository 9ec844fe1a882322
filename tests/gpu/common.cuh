// What the programs of the GPU tests share.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#define CHECK(call)                                                                                          \
    if (const int error = (call))                                                                            \
    printf("%s gives %d\n", #call, error), exit(1)

// The same on every machine, and without a zero.
template <class T> std::vector<T> samples(size_t count, unsigned seed = 1)
{
    std::vector<T> values(count);
    for (T &value : values) {
        seed = seed * 1664525 + 1013904223;
        value = T(0.5f + float(seed >> 8) / (1 << 20));
    }
    return values;
}

template <class T> T *fill(T *memory, size_t count, unsigned seed = 1)
{
    CHECK(cudaMemcpy(memory, samples<T>(count, seed).data(), count * sizeof(T), cudaMemcpyDefault));
    return memory;
}

template <class T> T *filled(size_t count, unsigned seed = 1)
{
    T *memory = nullptr;
    CHECK(cudaMalloc(&memory, count * sizeof(T)));
    return fill(memory, count, seed);
}

template <class T> std::vector<T> fetch(const T *memory, size_t count)
{
    std::vector<T> values(count);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemcpy(values.data(), memory, count * sizeof(T), cudaMemcpyDefault));
    return values;
}

template <class T> void print_hash(const char *name, const T *memory, size_t count)
{
    const std::vector<T> values = fetch(memory, count);
    unsigned long long hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < count * sizeof(T); i++)
        hash = (hash ^ reinterpret_cast<const unsigned char *>(values.data())[i]) * 0x100000001b3;
    printf("%s %016llx\n", name, hash);
}
