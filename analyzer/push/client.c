#include "analyzer/push/client.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/units.h"
#include "base/utf8.h"

#include <curl/curl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define PUSH_PATH "/push.v1.PusherService/Push"
#define FIRST_DELAY_SECONDS 0.1
#define MAX_DELAY_SECONDS 15.0

enum {
    KEPT_REPLY_SIZE = 600
};

enum http_status {
    HTTP_OK = 200,
    HTTP_REDIRECTS = 300,
    HTTP_BAD_REQUEST = 400,
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_REQUEST_TIMEOUT = 408,
    HTTP_TOO_LARGE = 413,
    HTTP_UNPROCESSABLE = 422,
    HTTP_TOO_MANY_REQUESTS = 429,
    HTTP_SERVER_ERRORS = 500,
};

struct client {
    const struct client_options *options;
    CURL *curl;
    struct curl_slist *headers;
    char *url;
    char curl_message[CURL_ERROR_SIZE];
    char reply[KEPT_REPLY_SIZE];
    size_t reply_size;
    unsigned short random_state[3];
};

static size_t keep_reply(char *bytes, size_t size, size_t count, void *context)
{
    struct client *client = context;
    size_t room = KEPT_REPLY_SIZE - client->reply_size;
    size_t kept = size * count < room ? size * count : room;
    memcpy(client->reply + client->reply_size, bytes, kept);
    client->reply_size += kept;
    return size * count;
}

static bool has_part(CURLU *url, CURLUPart part, const char *wanted)
{
    char *text = NULL;
    bool has = curl_url_get(url, part, &text, 0) == CURLUE_OK && (!wanted || !strcmp(text, wanted));
    curl_free(text);
    return has;
}

static bool append_push_path(CURLU *url, struct arena *arena)
{
    char *path = NULL;
    if (curl_url_get(url, CURLUPART_PATH, &path, 0) != CURLUE_OK) {
        return false;
    }
    const char *suffix = strstr(path, PUSH_PATH);
    size_t length = suffix ? (size_t)(suffix - path) : strlen(path);
    while (length > 0 && path[length - 1] == '/') {
        length--;
    }
    const char *whole = arena_format(arena, "%.*s" PUSH_PATH, (int)length, path);
    curl_free(path);
    return curl_url_set(url, CURLUPART_PATH, whole, 0) == CURLUE_OK;
}

static bool read_url(struct client *client, struct arena *arena, struct error *error)
{
    CURLU *url = curl_url();
    bool is_valid =
        url && curl_url_set(url, CURLUPART_URL, client->options->url, 0) == CURLUE_OK &&
        (has_part(url, CURLUPART_SCHEME, "http") || has_part(url, CURLUPART_SCHEME, "https")) &&
        append_push_path(url, arena) &&
        curl_url_get(url, CURLUPART_URL, &client->url, 0) == CURLUE_OK;
    bool has_credentials = is_valid && has_part(url, CURLUPART_USER, NULL);
    curl_url_cleanup(url);
    if (has_credentials) {
        return error_usage(error, "the URL holds credentials; give --user, and --password-file "
                                  "or JVMPROF_PUSH_PASSWORD");
    }
    return is_valid || error_usage(error, "the URL must start with http:// or https:// and a host");
}

static bool add_header(struct client *client, const char *header)
{
    struct curl_slist *longer = curl_slist_append(client->headers, header);
    client->headers = longer ? longer : client->headers;
    return longer != NULL;
}

static bool make_headers(struct client *client, struct arena *arena, struct error *error)
{
    const char *tenant = client->options->tenant;
    if (tenant && !is_one_line(tenant)) {
        return error_usage(error, "the tenant has a control character");
    }
    return (add_header(client, "Content-Type: application/proto") &&
            add_header(client, "Expect:") &&
            (!tenant || add_header(client, arena_format(arena, "X-Scope-OrgID: %s", tenant)))) ||
           error_out_of_memory(error);
}

static bool set_credentials(struct client *client, struct error *error)
{
    const char *user = client->options->user;
    char password[SECRET_SIZE];
    char token[SECRET_SIZE];
    if (!secret_read(client->options->password, password, error) ||
        !secret_read(client->options->token, token, error)) {
        return false;
    }
    if (*token && (user || *password)) {
        return error_usage(error, "give either a token, or a user and a password");
    }
    if (!user != !*password) {
        return error_usage(error, "--user goes with --password-file or JVMPROF_PUSH_PASSWORD");
    }
    curl_easy_setopt(client->curl, CURLOPT_HTTPAUTH, *token ? CURLAUTH_BEARER : CURLAUTH_BASIC);
    curl_easy_setopt(client->curl, CURLOPT_XOAUTH2_BEARER, *token ? token : NULL);
    curl_easy_setopt(client->curl, CURLOPT_USERNAME, user);
    curl_easy_setopt(client->curl, CURLOPT_PASSWORD, user ? password : NULL);
    return true;
}

/* libcurl looks only where the system that built it keeps them, and the .tar.gz runs on any. */
static const char *system_certificates(void)
{
    static const char *const places[] = {
        "/etc/ssl/certs/ca-certificates.crt", /* Debian, Ubuntu and Alpine */
        "/etc/pki/tls/certs/ca-bundle.crt",   /* Red Hat and Amazon Linux */
        "/etc/ssl/ca-bundle.pem",             /* SUSE */
    };
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (access(places[i], R_OK) == 0) {
            return places[i];
        }
    }
    return NULL;
}

static void configure(struct client *client)
{
    CURL *curl = client->curl;
    curl_easy_setopt(curl, CURLOPT_URL, client->url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, client->headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "jvmprof/" JVMPROF_VERSION);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS,
                     (long)(client->options->timeout_ns / NS_PER_MILLISECOND));
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, client->curl_message);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep_reply);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, client);
    /* When a reused connection dies, libcurl sends the request again without saying so. */
    curl_easy_setopt(curl, CURLOPT_FORBID_REUSE, 1L);
    const char *ca_file =
        client->options->ca_file ? client->options->ca_file : system_certificates();
    if (ca_file) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, ca_file);
    }
}

struct client *client_create(const struct client_options *options, struct error *error)
{
    struct client *client = calloc(1, sizeof *client);
    if (!client) {
        error_out_of_memory(error);
        return NULL;
    }
    int64_t seed = clock_read(CLOCK_REALTIME);
    memcpy(client->random_state, &seed, sizeof client->random_state);
    client->options = options;
    client->curl = curl_easy_init();
    struct arena arena = {0};
    bool is_ready = (client->curl || error_out_of_memory(error)) &&
                    read_url(client, &arena, error) && make_headers(client, &arena, error) &&
                    set_credentials(client, error);
    arena_release(&arena);
    if (!is_ready) {
        client_destroy(client);
        return NULL;
    }
    configure(client);
    return client;
}

void client_destroy(struct client *client)
{
    curl_easy_cleanup(client->curl);
    curl_slist_free_all(client->headers);
    curl_free(client->url);
    free(client);
}

const char *client_url(const struct client *client)
{
    return client->url;
}

static enum delivery judge_status(long status)
{
    if (status >= HTTP_OK && status < HTTP_REDIRECTS) {
        return DELIVERY_ACCEPTED;
    }
    if (status == HTTP_BAD_REQUEST || status == HTTP_TOO_LARGE || status == HTTP_UNPROCESSABLE) {
        return DELIVERY_REFUSED;
    }
    bool is_passing = status == HTTP_REQUEST_TIMEOUT || status == HTTP_TOO_MANY_REQUESTS ||
                      status >= HTTP_SERVER_ERRORS;
    return is_passing ? DELIVERY_UNAVAILABLE : DELIVERY_FAILED;
}

static enum delivery judge_reply(const struct client *client, long status, struct error *error)
{
    enum delivery delivery = judge_status(status);
    if (delivery != DELIVERY_ACCEPTED) {
        struct arena arena = {0};
        const char *reply = utf8_copy(&arena, client->reply, client->reply_size);
        bool is_denied = status == HTTP_UNAUTHORIZED || status == HTTP_FORBIDDEN;
        error_set(error, client->url, "HTTP %ld%s%s%.*s", status,
                  delivery != DELIVERY_FAILED ? ""
                  : is_denied                 ? " (check the credentials and the tenant)"
                                              : " (check the URL)",
                  *reply ? ": " : "", (int)strcspn(reply, "\r\n"), reply);
        arena_release(&arena);
    }
    return delivery;
}

static enum delivery attempt(struct client *client, struct client_counts *counts,
                             struct error *error)
{
    client->reply_size = 0;
    CURLcode code = curl_easy_perform(client->curl);
    long status = 0;
    long sent_size = 0;
    curl_easy_getinfo(client->curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(client->curl, CURLINFO_REQUEST_SIZE, &sent_size);
    if (status >= HTTP_OK) {
        counts->doubts += status >= HTTP_SERVER_ERRORS;
        return judge_reply(client, status, error);
    }
    counts->doubts += sent_size > 0;
    error_set(error, client->url, "%s",
              *client->curl_message ? client->curl_message : curl_easy_strerror(code));
    return code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE
               ? DELIVERY_FAILED
               : DELIVERY_UNAVAILABLE;
}

/* At random, so that a fleet does not come back all at once; and no less than the server asks. */
static double choose_delay(struct client *client, double usual_seconds)
{
    curl_off_t asked_seconds = 0;
    curl_easy_getinfo(client->curl, CURLINFO_RETRY_AFTER, &asked_seconds);
    return fmax(usual_seconds * (1 + erand48(client->random_state)) / 2, (double)asked_seconds);
}

static double monotonic_seconds(void)
{
    return (double)clock_read(CLOCK_MONOTONIC) / NS_PER_SECOND;
}

void client_sleep(double seconds)
{
    double whole = floor(seconds);
    nanosleep(&(struct timespec){(time_t)whole, (long)((seconds - whole) * NS_PER_SECOND)}, NULL);
}

enum delivery client_send(struct client *client, struct bytes body, struct client_counts *counts,
                          struct error *error)
{
    const struct client_options *options = client->options;
    curl_easy_setopt(client->curl, CURLOPT_POSTFIELDS, body.data);
    curl_easy_setopt(client->curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body.size);
    double deadline = monotonic_seconds() + (double)options->retry_for_ns / NS_PER_SECOND;
    for (int failures = 0;; failures++) {
        enum delivery delivery =
            set_credentials(client, error) ? attempt(client, counts, error) : DELIVERY_FAILED;
        double delay =
            choose_delay(client, fmin(ldexp(FIRST_DELAY_SECONDS, failures), MAX_DELAY_SECONDS));
        if (delivery != DELIVERY_UNAVAILABLE || *options->is_stopping ||
            monotonic_seconds() + delay > deadline) {
            return delivery;
        }
        client_sleep(delay);
        counts->retries++;
    }
}
