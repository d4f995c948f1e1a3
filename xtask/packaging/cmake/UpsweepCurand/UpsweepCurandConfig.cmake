# Defines Upsweep::curand, to link in place of CUDA::curand. The header stays NVIDIA's curand.h.
if(NOT TARGET Upsweep::curand)
  get_filename_component(_upsweep_curand "${CMAKE_CURRENT_LIST_DIR}/../../curand" ABSOLUTE)
  add_library(Upsweep::curand SHARED IMPORTED)
  set_target_properties(Upsweep::curand PROPERTIES
    IMPORTED_LOCATION "${_upsweep_curand}/libcurand.so.10")
  unset(_upsweep_curand)
endif()
