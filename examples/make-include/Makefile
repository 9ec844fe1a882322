# cuninja makes the CUDA objects; the C++ compile and the link line stay this Makefile's own.
CUNINJA ?= cuninja

include build/cuninja.mk

app: main.o $(series_OBJS) $(series_DLINK_OBJ)
	$(CXX) $^ -o $@ $(series_LDLIBS)

main.o: ../rdc-library/main.cpp
	$(CXX) -I../rdc-library/include -c $< -o $@

.PHONY: clean
clean:
	rm -f app main.o $(series_OBJS) $(series_DLINK_OBJ)

# Once it exists, it keeps itself up to date.
ifeq ($(wildcard build/cuninja.mk),)
build/cuninja.mk:
	$(CUNINJA) gen --backend make
endif
