add_library(particle_physics STATIC vec3.cpp box.cpp cells.cpp potential.cpp)
kiln_enable(particle_physics WHOLE_PROGRAM)

add_executable(particles main.cpp gas.cpp)
kiln_enable(particles WHOLE_PROGRAM)
target_link_libraries(particles PRIVATE particle_physics)
