# cmake -B build -DCMAKE_PREFIX_PATH=/path/to/dist && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(median C)

find_package(Upsweep 0.1 REQUIRED)

add_executable(median median.c)
target_link_libraries(median PRIVATE Upsweep::upsweep)

add_executable(median_static median.c)
target_link_libraries(median_static PRIVATE Upsweep::upsweep_static)
