// An application may exit while a worker still runs, or call OpenCL from an exit handler. Neither may find Weft's
// globals destroyed. This definition is hidden, so it swallows the destructors of this library and no others.
// NOLINTNEXTLINE(bugprone-reserved-identifier): the C++ ABI fixes the name.
extern "C" int __cxa_atexit(void (* /*destructor*/)(void*), void* /*object*/, void* /*library*/) noexcept { return 0; }
