#include "analyzer/serve/server.h"

#include "analyzer/engine/select/names.h"
#include "analyzer/input/random_bytes.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <microhttpd.h>
#include <signal.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    WAKE_MILLISECONDS = 200,
    IDLE_SECONDS = 120,
    MAX_CONNECTIONS = 128,
};

#define SCHEME "http://"

struct server {
    const struct server_options *options;
    char base[sizeof "/0123456789abcdef0123456789abcdef/"];
};

static volatile sig_atomic_t is_stopping;

static void on_signal(int number)
{
    (void)number;
    is_stopping = true;
}

static const char *lookup(struct MHD_Connection *connection, enum MHD_ValueKind kind,
                          const char *name)
{
    const char *value = MHD_lookup_connection_value(connection, kind, name);
    return value ? value : "";
}

const char *call_parameter(const struct call *call, const char *name)
{
    return lookup(call->connection, MHD_GET_ARGUMENT_KIND, name);
}

struct collection {
    const char *name;
    struct buffer *out;
};

static enum MHD_Result collect(void *context, enum MHD_ValueKind kind, const char *name,
                               const char *value)
{
    (void)kind;
    const struct collection *collection = context;
    if (value && strcmp(name, collection->name) == 0) {
        buffer_add(collection->out, value, strlen(value) + 1);
    }
    return MHD_YES;
}

void call_parameters(const struct call *call, const char *name, struct buffer *out)
{
    MHD_get_connection_values(call->connection, MHD_GET_ARGUMENT_KIND, collect,
                              &(struct collection){name, out});
}

/* Guards against DNS rebinding: any other name may belong to a web site that resolves it to this
 * machine. Any port is allowed, so that tunnels work. */
static bool is_loopback_host(const char *host)
{
    static const char *const NAMES[] = {"127.0.0.1", "localhost", "[::1]"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        size_t length = strlen(NAMES[i]);
        if (strncasecmp(host, NAMES[i], length) == 0) {
            const char *port = host + length + (host[length] == ':');
            return !host[length] || (host[length] == ':' && !port[strspn(port, "0123456789")]);
        }
    }
    return false;
}

/* Other sites may link to the page, and no more. A browser names the origin of every POST. */
static bool is_own_origin(struct MHD_Connection *connection, const char *method, const char *path)
{
    const char *host = lookup(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_HOST);
    const char *origin = lookup(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_ORIGIN);
    const char *page = lookup(connection, MHD_HEADER_KIND, "Sec-Fetch-Site");
    if (*origin || strcmp(method, MHD_HTTP_METHOD_POST) == 0) {
        return strncmp(origin, SCHEME, strlen(SCHEME)) == 0 &&
               strcmp(origin + strlen(SCHEME), host) == 0;
    }
    return !*path || !*page || strcmp(page, "same-origin") == 0 || strcmp(page, "none") == 0;
}

static enum MHD_Result send_response(struct MHD_Connection *connection, unsigned status,
                                     const char *content_type, struct MHD_Response *response)
{
    if (!response) {
        return MHD_NO;
    }
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, content_type);
    MHD_add_response_header(response, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "X-Frame-Options", "DENY");
    MHD_add_response_header(response, "Cross-Origin-Resource-Policy", "same-origin");
    enum MHD_Result queued = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return queued;
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned status, const char *why)
{
    return send_response(
        connection, status, "text/plain",
        MHD_create_response_from_buffer(strlen(why), (void *)why, MHD_RESPMEM_PERSISTENT));
}

static struct MHD_Response *download_of(const char *path)
{
    struct stat status;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    struct MHD_Response *response = file >= 0 && fstat(file, &status) == 0
                                        ? MHD_create_response_from_fd64(status.st_size, file)
                                        : NULL;
    if (response) {
        char disposition[NAME_MAX + sizeof "attachment; filename=\"\""];
        snprintf(disposition, sizeof disposition, "attachment; filename=\"%s\"",
                 name_of_file(path));
        MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_DISPOSITION, disposition);
    } else if (file >= 0) {
        close(file);
    }
    return response;
}

static enum MHD_Result follow_route(const struct server *server, const struct route *route,
                                    struct MHD_Connection *connection)
{
    struct reply reply = {0};
    route->reply(server->options->context, &(struct call){connection}, &reply);
    bool has_failed = reply.body.failed;
    struct MHD_Response *response = reply.file_path ? download_of(reply.file_path) : NULL;
    if (reply.body.bytes.count > 0 && !has_failed) {
        response = MHD_create_response_from_buffer(reply.body.bytes.count, reply.body.bytes.items,
                                                   MHD_RESPMEM_MUST_COPY);
    }
    buffer_release(&reply.body);
    if (has_failed) {
        return refuse(connection, MHD_HTTP_INTERNAL_SERVER_ERROR, "Memory ran out.\n");
    }
    return response ? send_response(connection, MHD_HTTP_OK, route->content_type, response)
                    : refuse(connection, MHD_HTTP_NOT_FOUND, "There is nothing to send.\n");
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *url,
                                  const char *method, const char *version, const char *upload,
                                  size_t *upload_size, void **state)
{
    (void)version;
    (void)upload;
    const struct server *server = context;
    if (*upload_size > 0) {
        return MHD_NO; /* no route takes a body */
    }
    if (!*state) { /* answering before the request is whole would close the connection */
        *state = context;
        return MHD_YES;
    }
    if (!is_loopback_host(lookup(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_HOST))) {
        return refuse(connection, MHD_HTTP_FORBIDDEN, "The host must be localhost or 127.0.0.1.\n");
    }
    bool is_under_base = strncmp(url, server->base, strlen(server->base)) == 0;
    const char *path = is_under_base ? url + strlen(server->base) : url;
    if (!is_own_origin(connection, method, path)) {
        return refuse(connection, MHD_HTTP_FORBIDDEN, "Only the page itself may ask this.\n");
    }
    for (const struct route *route = server->options->routes; is_under_base && route->path;
         route++) {
        if (strcmp(route->path, path) == 0 && strcmp(route->method, method) == 0) {
            return follow_route(server, route, connection);
        }
    }
    return refuse(connection, MHD_HTTP_NOT_FOUND, "Open the address that jvmprof printed.\n");
}

static bool choose_base(struct server *server, struct error *error)
{
    uint64_t secret[2];
    if (!server->options->has_secret) {
        return true;
    }
    if (!random_bytes_read(secret, sizeof secret)) {
        return error_from_errno(error, NULL, "get random bytes");
    }
    snprintf(server->base, sizeof server->base, "/%016" PRIx64 "%016" PRIx64 "/", secret[0],
             secret[1]);
    return true;
}

bool server_run(const struct server_options *options, FILE *out, struct error *error)
{
    struct server server = {options, "/"};
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons(options->port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    if (!choose_base(&server, error)) {
        return false;
    }
    struct MHD_Daemon *daemon = MHD_start_daemon(
        MHD_USE_AUTO, options->port, NULL, NULL, on_request, &server, MHD_OPTION_SOCK_ADDR,
        &address, MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS, MHD_OPTION_END);
    if (!daemon) {
        return error_from_errno(error, NULL, "listen on that port of 127.0.0.1");
    }
    const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        if (signal(signals[i], on_signal) == SIG_IGN && signals[i] == SIGHUP) {
            signal(SIGHUP, SIG_IGN);
        }
    }
    signal(SIGPIPE, SIG_IGN);
    fprintf(out, SCHEME "127.0.0.1:%u%s\n",
            MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_BIND_PORT)->port, server.base);
    fflush(out);
    while (!is_stopping) {
        MHD_run_wait(daemon, WAKE_MILLISECONDS);
    }
    MHD_stop_daemon(daemon);
    return true;
}
