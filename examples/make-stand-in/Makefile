# An ordinary Makefile. Build it with: make NVCC=cuninja-nvcc
NVCC ?= nvcc
NVCCFLAGS := -O3 -arch=sm_80
VPATH := ../first-kernel

app: main.o
	$(NVCC) $(NVCCFLAGS) $^ -o $@

%.o: %.cu
	$(NVCC) $(NVCCFLAGS) -c $< -o $@

.PHONY: clean
clean:
	rm -f app main.o

# The one added line: with it, Make sees edits of PTX files and headers.
-include .cuninja/deps.mk
