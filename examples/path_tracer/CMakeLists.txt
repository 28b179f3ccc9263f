add_executable(path_tracer main.cpp materials.cpp scene.cpp)
kiln_enable(path_tracer WHOLE_PROGRAM)
