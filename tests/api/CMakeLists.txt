weft_add_tests(api)
# Sub-devices and overlapping commands need several workers, whatever the machine has.
set_property(TEST api APPEND PROPERTY ENVIRONMENT WEFT_THREADS=4)
