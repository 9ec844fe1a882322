#!/usr/bin/env bats
# Python modules.
load helpers

PYTHON=/usr/bin/python3

needs_python() {
    "$PYTHON" -c 'import os, sysconfig; assert os.path.exists(sysconfig.get_paths()["include"] + "/Python.h")' 2> /dev/null ||
        skip "no Python headers"
}

@test "a plain module imports from the build folder, takes a PTX edit, and the interpreter is asked once" {
    needs_python
    lean_headers
    echo '__global__ void tag(int *out) { *out = 41424344; } void call() { tag<<<1, 1>>>(0); } extern "C" int answer() { return 42; }' > k.cu
    cat > module.c << 'EOF'
#include <Python.h>
int answer(void);
static PyObject *get(PyObject *self, PyObject *none) { return PyLong_FromLong(answer()); }
static PyMethodDef methods[] = {{"get", get, METH_NOARGS}, {0}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "fast", 0, -1, methods};
PyMODINIT_FUNC PyInit_fast(void) { return PyModule_Create(&module); }
EOF
    jq -n --arg python "$PYTHON" '{defaults: {archs: ["90-real"]}, targets: {
        core: {type: "static", rdc: true, sources: ["k.cu"]},
        "kit.fast": {type: "python", sources: ["module.c"], deps: ["core"]},
        check: {type: "test", deps: ["kit.fast"], run: [$python, "-c", "import kit.fast; assert kit.fast.get() == 42"]}}}' > cuninja.json
    script ../bin/counted "echo >> '$PWD/../asked'; exec '$PYTHON' \"\$@\""
    mkdir kit
    sed -n '/^```python/,/^```$/{/```/!p}' "$ROOT/docs/python.md" > kit/__init__.py
    gen -D tools.python=counted
    run -0 cuninja test
    says '1 passed'
    local file
    file=build/kit/fast$("$PYTHON" -c 'import sysconfig; print(sysconfig.get_config_var("EXT_SUFFIX"))')
    edit_ptx 77777777 41424344 "$(cuninja ptx path k.cu)"
    touch new-file
    plain_build
    holds "$file" 77777777
    [ "$(wc -l < ../asked)" = 1 ]
    is_settled
    jq '.targets.core.type = "shared" | .targets["kit.fast"].install = true |
        .targets.init = {type: "files", sources: ["kit/*.py"], to: "${install.python}/kit", install: true}' cuninja.json > new.json
    mv new.json cuninja.json
    cuninja install --prefix ../prefix
    rm -r build kit
    cd ../prefix/lib*/python3*/site-packages
    "$PYTHON" -c 'import kit.fast; assert kit.fast.get() == 42 and kit.__file__'
}

# bats test_tags=once
@test "a PyTorch of another major release of CUDA is refused" {
    needs_python
    mkdir -p site/torch/utils
    printf '%s\n' 'from . import version' '_C = None' 'def compiled_with_cxx11_abi(): return True' > site/torch/__init__.py
    echo 'def include_paths(): return []' > site/torch/utils/cpp_extension.py
    script ../bin/with-torch "PYTHONPATH='$PWD/site' exec '$PYTHON' -B \"\$@\""
    touch k.cu
    describe 'type: "python", python_packages: ["torch"]'
    echo "cuda = '$("$NVCC" --version | sed -n 's/.*release \([0-9]*\).*/\1/p').99'" > site/torch/version.py
    gen -D tools.python=with-torch
    echo "cuda = '9.2'" > site/torch/version.py
    build_fails
    says cuninja.json: 'torch was built with CUDA 9.2' tools.nvcc
}

@test "a pybind11 module is built of a CUDA source" {
    needs_python
    "$PYTHON" -c 'import pybind11' 2> /dev/null || skip "no pybind11"
    cat > k.cu << 'EOF'
#include <pybind11/pybind11.h>
__global__ void tag(int *out) { *out = 41424344; }
PYBIND11_MODULE(app, module) { module.def("twice", [](int x) { if (x < 0) tag<<<1, 1>>>(0); return 2 * x; }); }
EOF
    describe 'type: "python", python_packages: ["pybind11"]'
    build -D "tools.python=$PYTHON"
    [ "$(PYTHONPATH=build "$PYTHON" -c 'import app; print(app.twice(21))')" = 42 ]
}

# bats test_tags=once
@test "a missing interpreter or package, and a name that cannot be imported, are errors at their place" {
    needs_python
    touch k.cu
    describe 'type: "python"'
    build_fails -D tools.python=no-such-python
    says cuninja.json:4: 'cannot find the Python interpreter'
    build_fails -D tools.python=true
    says 'does not answer as Python 3 does'
    describe 'type: "python", python_packages: ["torhc"]'
    build_fails -D "tools.python=$PYTHON"
    says cuninja.json: 'did you mean "torch"'
    describe 'type: "python", python_packages: ["torch"]'
    script ../bin/bare "exec '$PYTHON' -I -S \"\$@\""
    build_fails -D tools.python=bare
    says cuninja.json: 'cannot import torch' 'hint: install the package, or name another interpreter'
    sed -i 's/"app"/"my-app"/' cuninja.json
    build_fails
    says 'cannot import a module named "my-app"'
}

# bats test_tags=once,gpu
@test "gpu: the PyTorch example agrees with PyTorch, and its pinned kernel is timed" {
    needs_gpu
    python3 -c 'import torch' 2> /dev/null || skip "no PyTorch"
    export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache
    copy_from examples/torch-operator
    run -0 cuninja test
    says '1 passed' 'pin of silu_gate'
    cuninja ptx status --check
    export PYTHONPATH=build
    run -0 --separate-stderr cuninja time --json -- python3 check.py
    [ "$(jq '.kernels[] | select(.kernel | startswith("silu_gate")) | .launches' <<< "$output")" = 10 ]
    run -0 cuninja time --against compiler --runs 3 --filter silu_gate -- python3 check.py
    echo "$output" >&3
    says 'edited  silu_gate' 'the output is the same'
}
