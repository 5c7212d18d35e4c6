# Unity builds: compiling many files as one parses their headers, and instantiates their templates,
# once. CMake's own UNITY_BUILD leaves out CUDA before 3.31.

# Replaces the sources in the list `variable` by generated files that include them: `name`.cpp, and
# `name`.cu for those that nvcc compiles.
function(shardboost_unite variable name)
  if(NOT SHARDBOOST_UNITY)
    return()
  endif()
  foreach(source IN LISTS ${variable})
    get_source_file_property(language ${source} LANGUAGE)
    cmake_path(ABSOLUTE_PATH source)
    set(line "#include \"${source}\"  // NOLINT(bugprone-suspicious-include)\n")
    if(language STREQUAL "CUDA")
      string(APPEND text_cu ${line})
    else()
      string(APPEND text_cpp ${line})
    endif()
  endforeach()

  set(units "")
  foreach(suffix cpp cu)
    if(text_${suffix})
      set(unit ${CMAKE_CURRENT_BINARY_DIR}/unity/${name}.${suffix})
      # g++ takes an included source for a header, whose classes must not hold private types.
      file(CONFIGURE OUTPUT ${unit} @ONLY CONTENT "#ifndef __clang__
#pragma GCC diagnostic ignored \"-Wsubobject-linkage\"
#endif
@text_${suffix}@")
      list(APPEND units ${unit})
    endif()
  endforeach()
  if(SHARDBOOST_SANITIZE AND units)
    # Instrumented code compiles faster at -Og than at -O1, or even at -O0.
    set_source_files_properties(${units} PROPERTIES COMPILE_OPTIONS -Og)
  endif()
  set(${variable} ${units} PARENT_SCOPE)
endfunction()

# The same, but kernels and tuned loops stay in their own files, and so compile to the same code as
# in any build. They inline all that they can see, and some set a target for the headers they read.
function(shardboost_unite_untuned variable name)
  if(NOT SHARDBOOST_UNITY)
    return()
  endif()
  set(tuned "")
  set(others "")
  foreach(source IN LISTS ${variable})
    file(STRINGS ${source} tuning REGEX "with_best_isa|SB_TARGET_|#pragma GCC|intrin\\.h")
    if(tuning OR source MATCHES "/cpu/|\\.hd\\.cpp$|\\.cu$")
      list(APPEND tuned ${source})
    else()
      list(APPEND others ${source})
    endif()
  endforeach()
  shardboost_unite(others ${name})
  set(${variable} ${others} ${tuned} PARENT_SCOPE)
endfunction()
