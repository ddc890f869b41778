# Writes the ELF build id of PROGRAM to OUTPUT, as a string literal.
execute_process(COMMAND ${READELF} --notes ${PROGRAM} OUTPUT_VARIABLE notes COMMAND_ERROR_IS_FATAL ANY)
if(NOT notes MATCHES "Build ID: ([0-9a-f]+)")
  message(FATAL_ERROR "${PROGRAM} has no build id")
endif()
file(WRITE ${OUTPUT} "\"${CMAKE_MATCH_1}\"\n")
