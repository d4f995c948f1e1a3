# Defines the targets cudpp and cudpp_hash, and cudpp_INCLUDE_DIRS and cudpp_LIBRARIES.
get_filename_component(_cudpp_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(cudpp_INCLUDE_DIRS "${_cudpp_prefix}/include")
set(cudpp_LIBRARIES cudpp_hash cudpp)

foreach(_cudpp_library IN LISTS cudpp_LIBRARIES)
  if(NOT TARGET ${_cudpp_library})
    add_library(${_cudpp_library} SHARED IMPORTED)
    set_target_properties(${_cudpp_library} PROPERTIES
      IMPORTED_LOCATION "${_cudpp_prefix}/lib/lib${_cudpp_library}.so"
      INTERFACE_INCLUDE_DIRECTORIES "${cudpp_INCLUDE_DIRS}")
  endif()
endforeach()

unset(_cudpp_prefix)
