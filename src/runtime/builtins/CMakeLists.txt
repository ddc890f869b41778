add_library(weft_builtins INTERFACE)
