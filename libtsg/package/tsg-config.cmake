# The targets tsg::tsg (shared) and tsg::tsg_static.
cmake_minimum_required(VERSION 4.4)
if(TARGET tsg::tsg)
    return()
endif()
include("${CMAKE_CURRENT_LIST_DIR}/../nn/nn-config.cmake")

block()
    cmake_path(SET libraries NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../..")
    cmake_path(SET headers NORMALIZE "${libraries}/@HEADERS@")
    add_library(tsg::tsg SHARED IMPORTED)
    set_target_properties(tsg::tsg PROPERTIES
        IMPORTED_LOCATION "${libraries}/libtsg.so.@VERSION@"
        IMPORTED_SONAME libtsg.so.@ABI@
        INTERFACE_INCLUDE_DIRECTORIES "${headers}"
        INTERFACE_LINK_LIBRARIES nn::nn)
    add_library(tsg::tsg_static STATIC IMPORTED)
    set_target_properties(tsg::tsg_static PROPERTIES
        IMPORTED_LOCATION "${libraries}/libtsg.a"
        INTERFACE_INCLUDE_DIRECTORIES "${headers}"
        INTERFACE_LINK_LIBRARIES "nn::nn_static;z;expat;icui18n;icuuc;protobuf-c;stb")
endblock()
