add_library(weft_frontend INTERFACE)
