# The libraries keep their dependencies to themselves, so there is no other package to find.
include(${CMAKE_CURRENT_LIST_DIR}/oribiTargets.cmake)
