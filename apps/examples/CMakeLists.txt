# The same with CMake: cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 4.4)
project(tsg_examples C)
set(CMAKE_C_STANDARD 23)

find_package(tsg 0.1 REQUIRED)
add_executable(sample sample.c)
target_link_libraries(sample tsg::tsg)
add_executable(learn learn.c)
target_link_libraries(learn tsg::tsg_static m)

find_package(nn REQUIRED)
add_executable(ring ring.c)
target_link_libraries(ring nn::nn m)
