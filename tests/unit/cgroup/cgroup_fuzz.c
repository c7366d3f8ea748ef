#include "tests/unit/cgroup/folders.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    folders_enter();
    folders_read_damaged(data, size);
    folders_leave();
    return 0;
}
