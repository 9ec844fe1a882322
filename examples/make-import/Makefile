# Turn it into a description with: cuninja import -- make
NVCC ?= nvcc
FLAGS := -O2 -std=c++17 -arch=sm_80 -I../rdc-library/include
VPATH := ../rdc-library ../rdc-library/src

app: main.o libseries.a
	$(NVCC) -arch=sm_80 $^ -o $@

libseries.a: sum.o term.o
	$(AR) rcs $@ $^

%.o: %.cu
	$(NVCC) $(FLAGS) -dc $< -o $@

%.o: %.cpp
	$(NVCC) $(FLAGS) -c $< -o $@

.PHONY: clean
clean:
	rm -f app libseries.a *.o
