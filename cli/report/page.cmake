# Joins page/ and Chart.js into one HTML file, as the string literal that command.cpp includes.
find_file(ACL_TUNE_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js NO_CMAKE_FIND_ROOT_PATH
          DOC "Chart.js 3, which reports embed")
find_file(ACL_TUNE_CHART_JS_LICENCE copyright PATHS /usr/share/doc/libjs-chart.js NO_DEFAULT_PATH
          NO_CMAKE_FIND_ROOT_PATH DOC "Its licence, which reports show")

function(acl_tune_read_page_parts variable)
  set(joined "")
  foreach(path IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH path BASE_DIRECTORY ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/page)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} text)
    string(APPEND joined "${text}")
  endforeach()
  set(${variable} "${joined}" PARENT_SCOPE)
endfunction()

if(ACL_TUNE_CHART_JS)
  acl_tune_read_page_parts(chart_library ${ACL_TUNE_CHART_JS})
else()
  message(WARNING "Reports will have no charts: install libjs-chart.js, or set ACL_TUNE_CHART_JS to chart.min.js")
endif()
if(ACL_TUNE_CHART_JS AND ACL_TUNE_CHART_JS_LICENCE)
  acl_tune_read_page_parts(chart_licence ${ACL_TUNE_CHART_JS_LICENCE})
  string(REPLACE "<" "&lt;" chart_licence "${chart_licence}")
  if(ACL_TUNE_INSTALL)
    install(FILES ${ACL_TUNE_CHART_JS_LICENCE} DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/acl-tune
            RENAME copyright.chart.js)
  endif()
endif()

acl_tune_read_page_parts(style style.css)
acl_tune_read_page_parts(script text.js table.js charts.js heat_map.js case_view.js device_views.js main.js)
acl_tune_read_page_parts(page page.html)
file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/generated/report_page.inc CONTENT "R\"report(${page})report\"\n" @ONLY)
target_include_directories(acl-tune PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
