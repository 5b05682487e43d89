# The package, whole in build/python. In a wheel, the libraries and the command lie inside it.
add_library(wingbeat_python MODULE batch.c box.c cache.c job.c mirror.c native.c plain.c)
target_link_libraries(wingbeat_python PRIVATE wingbeat Python::Module m)
set(package ${CMAKE_CURRENT_BINARY_DIR}/wingbeat)
set_target_properties(wingbeat_python PROPERTIES
  OUTPUT_NAME _native PREFIX "" SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY ${package})

if(SKBUILD)
  set_target_properties(wingbeat_python PROPERTIES INSTALL_RPATH $ORIGIN/lib)
  install(TARGETS wingbeat_python DESTINATION .)
  return()
endif()

file(MAKE_DIRECTORY ${package})
file(CREATE_LINK ../../bin ${package}/bin SYMBOLIC)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  wingbeat/*.py wingbeat/*.pyi wingbeat/py.typed)
foreach(source IN LISTS sources)
  configure_file(${source} ${source} COPYONLY)
endforeach()

# The entry point of pyproject.toml, so that torch.compile finds the back end here too.
set(record ${CMAKE_CURRENT_BINARY_DIR}/wingbeat_build_tree-0.dist-info)
file(WRITE ${record}/METADATA "Metadata-Version: 2.1\nName: wingbeat-build-tree\nVersion: 0\n")
file(WRITE ${record}/entry_points.txt "[torch_dynamo_backends]\nwingbeat = wingbeat.torch:backend\n")
