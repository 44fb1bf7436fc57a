# linkshim gives this to cmake with -C, after the user's own options. It puts the hook into a
# variable that is free, starting with the one that projects and presets use least.
function(_linkshim_choose_variable hook)
  foreach(variable CMAKE_PROJECT_INCLUDE_BEFORE CMAKE_PROJECT_INCLUDE)
    if("${${variable}}" STREQUAL "" OR "${${variable}}" MATCHES "^[^;]*/linkshim/hook\\.cmake$")
      set(${variable} "${hook}" CACHE FILEPATH "Puts linkshim in front of every link" FORCE)
      return()
    endif()
  endforeach()
  set(includes ${CMAKE_PROJECT_TOP_LEVEL_INCLUDES} "${hook}")
  list(REMOVE_DUPLICATES includes)
  set(CMAKE_PROJECT_TOP_LEVEL_INCLUDES "${includes}" CACHE STRING "Files that the first project() includes" FORCE)
endfunction()

_linkshim_choose_variable("${CMAKE_CURRENT_LIST_DIR}/hook.cmake")
