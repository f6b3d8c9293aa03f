# The targets nn::nn (shared) and nn::nn_static.
cmake_minimum_required(VERSION 4.4)
if(TARGET nn::nn)
    return()
endif()

block()
    cmake_path(SET libraries NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../..")
    cmake_path(SET headers NORMALIZE "${libraries}/@HEADERS@")
    add_library(nn::nn SHARED IMPORTED)
    set_target_properties(nn::nn PROPERTIES
        IMPORTED_LOCATION "${libraries}/libnn.so.@VERSION@"
        IMPORTED_SONAME libnn.so.@ABI@
        INTERFACE_INCLUDE_DIRECTORIES "${headers}")
    add_library(nn::nn_static STATIC IMPORTED)
    set_target_properties(nn::nn_static PROPERTIES
        IMPORTED_LOCATION "${libraries}/libnn.a"
        INTERFACE_INCLUDE_DIRECTORIES "${headers}"
        INTERFACE_LINK_LIBRARIES "jansson;m;pthread")
endblock()
