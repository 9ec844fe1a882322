"""Tells cuninja how to build for this interpreter, or for one of its packages. The lists are settings."""
import sys

# The working folder is the project's, where any file may be named like a module.
sys.path = [folder for folder in sys.path if folder]

import json
import logging
import os
import sysconfig


def python() -> "dict[str, object]":
    paths = sysconfig.get_paths()
    header = os.path.join(paths["include"], "Python.h")
    if not os.path.exists(header):
        return {"error": "has no " + header, "fix": "install its headers, such as Debian's python3-dev"}
    site = os.path.relpath(sysconfig.get_path("platlib", "posix_prefix", {"platbase": "/"}), "/")
    return {
        "site": site,
        "system_site": os.path.join(os.path.dirname(site), os.path.basename(paths["platlib"])),
        "suffix": sysconfig.get_config_var("EXT_SUFFIX"),
        "system_includes": [paths["include"], paths["platinclude"]],
        "files": [sys.executable, header],
    }


def pybind11() -> "dict[str, object]":
    import pybind11 as package

    hidden = ["-fvisibility=hidden"]
    return {
        "system_includes": [package.get_include()],
        "cxx_flags": hidden,
        "host_flags": hidden,
        "files": [package.__file__],
    }


def torch() -> "dict[str, object]":
    import torch as package
    from torch.utils.cpp_extension import include_paths

    home = os.path.dirname(package.__file__)
    defines = ["TORCH_API_INCLUDE_EXTENSION_H", "_GLIBCXX_USE_CXX11_ABI=%d" % package.compiled_with_cxx11_abi()]
    # Older releases share their types only with modules that claim the same compiler.
    for name in "COMPILER_TYPE", "STDLIB", "BUILD_ABI":
        value = getattr(package._C, "_PYBIND11_" + name, None)
        if value:
            defines.append('PYBIND11_%s="%s"' % (name, value))
    # Torch has its own operators for these types, which would be ambiguous.
    without = "HALF_OPERATORS", "HALF_CONVERSIONS", "BFLOAT16_CONVERSIONS", "HALF2_OPERATORS"
    libraries = "c10", "c10_cuda", "torch", "torch_cpu", "torch_cuda", "torch_python"
    return {
        "cuda": getattr(package.version, "cuda", None),
        "system_includes": include_paths(),
        "defines": defines,
        "nvcc_flags": ["-D__CUDA_NO_%s__" % name for name in without] + ["--expt-relaxed-constexpr"],
        "lib_dirs": [home + "/lib"],
        "libs": [name for name in libraries if os.path.exists("%s/lib/lib%s.so" % (home, name))],
        "files": [package.__file__, package.version.__file__],
    }


# Torch warns where there is no GPU, which a build does not need.
logging.disable(logging.WARNING)
subject = sys.argv[1]
try:
    answer = {"python": python, "pybind11": pybind11, "torch": torch}[subject]()
except (ImportError, OSError) as error:
    answer = {"error": "cannot import %s: %s" % (subject, error), "fix": "install the package"}
print("\ncuninja-answer:" + json.dumps(answer))
