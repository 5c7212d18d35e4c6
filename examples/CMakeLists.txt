cmake_minimum_required(VERSION 3.25)
project(shardboost_examples LANGUAGES CXX)

find_package(shardboost REQUIRED)

add_executable(saxpy)
shardboost_kernel_sources(saxpy saxpy.cpp)
target_link_libraries(saxpy PRIVATE shardboost::runtime)

add_executable(kmeans)
shardboost_kernel_sources(kmeans kmeans.cpp)
target_link_libraries(kmeans PRIVATE shardboost::runtime)

add_executable(tour)
shardboost_kernel_sources(tour tour.cpp)
target_link_libraries(tour PRIVATE shardboost::runtime)

add_executable(logistic)
shardboost_kernel_sources(logistic logistic.cpp)
target_link_libraries(logistic PRIVATE shardboost::runtime)

# This one launches no kernel of its own, so the host compiler will do.
add_executable(train train.cpp)
target_link_libraries(train PRIVATE shardboost::shardboost)
