# Defines Upsweep::upsweep, the shared library, and Upsweep::upsweep_static.
if(TARGET Upsweep::upsweep)
  return()
endif()

get_filename_component(_upsweep_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

add_library(Upsweep::upsweep SHARED IMPORTED)
set_target_properties(Upsweep::upsweep PROPERTIES
  IMPORTED_LOCATION "${_upsweep_prefix}/lib/libupsweep.so.1"
  IMPORTED_SONAME libupsweep.so.1
  INTERFACE_INCLUDE_DIRECTORIES "${_upsweep_prefix}/include")

add_library(Upsweep::upsweep_static STATIC IMPORTED)
set_target_properties(Upsweep::upsweep_static PROPERTIES
  IMPORTED_LOCATION "${_upsweep_prefix}/lib/libupsweep.a"
  INTERFACE_INCLUDE_DIRECTORIES "${_upsweep_prefix}/include"
  INTERFACE_LINK_LIBRARIES "pthread;dl;m")

unset(_upsweep_prefix)
