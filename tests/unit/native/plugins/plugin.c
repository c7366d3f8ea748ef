/* A library for the tests to load and unload. */
#define EXPORTED __attribute__((visibility("default")))

typedef void callback(void);
typedef void caller(callback *function);

EXPORTED caller plugin_call;
EXPORTED caller *plugin_hidden_function(void);

__attribute__((noinline)) static void HIDDEN(callback *function)
{
    volatile char frame[FRAME_BYTES];
    frame[0] = 1;
    function();
    frame[1] = frame[0];
}

void plugin_call(callback *function)
{
    HIDDEN(function);
    __asm__ volatile("");
}

caller *plugin_hidden_function(void)
{
    return HIDDEN;
}
