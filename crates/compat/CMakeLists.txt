# Builds a test of each look-alike from its CMake package, as a user's project would.
cmake_minimum_required(VERSION 3.16)
project(compat C)

find_package(cudpp 2.1 REQUIRED)
add_executable(hash cudpp/tests/hash.c)
target_link_libraries(hash cudpp_hash cudpp)

# NVIDIA's headers must be on the compiler's path.
find_package(UpsweepCurand REQUIRED)
add_executable(own curand/tests/own.c)
target_link_libraries(own Upsweep::curand m)
