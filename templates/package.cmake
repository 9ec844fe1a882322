# Written by `cuninja install`.
get_filename_component(_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

# The toolkit that it was built with, or else the one that CMake finds.
set(_cuda_includes {{includes}})
set(_cuda_libraries {{libraries}})
set(_cuda_stubs {{stubs}})
if(NOT EXISTS {{nvcc}})
  include(CMakeFindDependencyMacro)
  find_dependency(CUDAToolkit)
  set(_cuda_includes ${CUDAToolkit_INCLUDE_DIRS})
  set(_cuda_libraries "${CUDAToolkit_LIBRARY_DIR}")
  set(_cuda_stubs "-L${CUDAToolkit_LIBRARY_DIR}/stubs")
endif()
{{targets}}
unset(_prefix)
unset(_cuda_includes)
unset(_cuda_libraries)
unset(_cuda_stubs)
