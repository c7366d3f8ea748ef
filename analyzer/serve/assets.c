#include "analyzer/serve/assets.h"

#define EMBED(name, file)                                                                          \
    __asm__(".pushsection .rodata\n" #name "_start:\n"                                             \
            ".incbin \"" ASSET_FOLDER "/" file "\"\n" #name "_end:\n"                              \
            ".popsection");                                                                        \
    extern const uint8_t name##_start[] __attribute__((visibility("hidden")));                     \
    extern const uint8_t name##_end[] __attribute__((visibility("hidden")))

EMBED(page, "page.html");
EMBED(engine, "engine.wasm");

struct bytes asset_page(void)
{
    return (struct bytes){page_start, (uintptr_t)page_end - (uintptr_t)page_start};
}

struct bytes asset_engine(void)
{
    return (struct bytes){engine_start, (uintptr_t)engine_end - (uintptr_t)engine_start};
}
