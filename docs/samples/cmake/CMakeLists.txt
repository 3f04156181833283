cmake_minimum_required(VERSION 3.13)
project(calc C)

add_library(expression STATIC expression.c)
add_executable(calc main.c)
target_link_libraries(calc PRIVATE expression)
