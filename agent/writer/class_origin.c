#include "agent/writer/class_origin.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent/hotspot/jvm.h"
#include "agent/hotspot/sudden_exit.h"
#include "agent/samplers/gc.h"

#define STRING "Ljava/lang/String;"
#define DOMAIN "Ljava/security/ProtectionDomain;"
#define FIRST_JDK_WITH_DOMAIN_FIELD 25

/* Looking up a member costs far more than reading it, so each is looked up once. */
struct field {
    const char *name;
    const char *type;
    jfieldID id;
};

static struct field class_domain = {"protectionDomain", DOMAIN, NULL};
static struct field domain_source = {"codesource", "Ljava/security/CodeSource;", NULL};
static struct field source_url = {"location", "Ljava/net/URL;", NULL};
static struct field url_protocol = {"protocol", STRING, NULL};
static struct field url_path = {"path", STRING, NULL};
static struct field module_name = {"name", STRING, NULL};

/* The class of the object, or the ancestor of that, which extends Object itself. */
static jclass base_class_of(JNIEnv *env, jobject object)
{
    jclass class = (*env)->GetObjectClass(env, object);
    for (jclass parent = (*env)->GetSuperclass(env, class), above;
         (above = (*env)->GetSuperclass(env, parent)) != NULL; parent = above) {
        class = parent;
    }
    return class;
}

/* Null-safe. FindClass would run the application's class loader, so the object gives the class. */
static jobject field_of(JNIEnv *env, jobject object, struct field *field)
{
    if (object != NULL && field->id == NULL) {
        field->id = (*env)->GetFieldID(env, base_class_of(env, object), field->name, field->type);
    }
    return object == NULL || jvm_failed(env) || field->id == NULL
               ? NULL
               : (*env)->GetObjectField(env, object, field->id);
}

static jobject protection_domain(JNIEnv *env, jclass class)
{
    static jmethodID native_getter;
    if (jvm.jdk_version >= FIRST_JDK_WITH_DOMAIN_FIELD) {
        return field_of(env, class, &class_domain);
    }
    if (native_getter == NULL) {
        native_getter = (*env)->GetMethodID(env, (*env)->GetObjectClass(env, class),
                                            "getProtectionDomain0", "()" DOMAIN);
    }
    jobject domain = jvm_failed(env) ? NULL : (*env)->CallObjectMethod(env, class, native_getter);
    return jvm_failed(env) ? NULL : domain;
}

static void decode_percents(char *path)
{
    char *out = path;
    for (const char *in = path; *in != '\0'; out++) {
        if (in[0] == '%' && isxdigit((unsigned char)in[1]) && isxdigit((unsigned char)in[2])) {
            *out = (char)strtol((char[]){in[1], in[2], '\0'}, NULL, 16);
            in += 3;
        } else {
            *out = *in++;
        }
    }
    *out = '\0';
}

/* "file:/app.jar!/lib/inner.jar!/" becomes "/app.jar!/lib/inner.jar". */
static void tidy_path(char *path)
{
    decode_percents(path);
    size_t scheme = strncmp(path, "file:", strlen("file:")) == 0 ? strlen("file:") : 0;
    size_t length = strlen(path) - scheme;
    memmove(path, path + scheme, length + 1);
    while (length > 1 && (path[length - 1] == '/' || path[length - 1] == '!')) {
        path[--length] = '\0';
    }
}

static bool copy_code_source(char *out, size_t capacity, JNIEnv *env, jclass class)
{
    jobject source = field_of(env, protection_domain(env, class), &domain_source);
    jobject url = field_of(env, source, &source_url);
    char protocol[8];
    if (!jvm_copy_string(env, field_of(env, url, &url_protocol), protocol, sizeof protocol) ||
        strcmp(protocol, "jrt") == 0 ||
        !jvm_copy_string(env, field_of(env, url, &url_path), out, capacity)) {
        return false;
    }
    tidy_path(out);
    return true;
}

/* JDK 8's boot loader remembers the jar of each package. */
static bool copy_boot_jar(char *out, size_t capacity, JNIEnv *env, jclass class,
                          const char *signature)
{
    jobject loader = NULL;
    (*jvm.jvmti)->GetClassLoader(jvm.jvmti, class, &loader);
    const char *package_end = strrchr(signature, '/');
    /* The question allocates, and in an exhausted heap the writer would wait for ever. */
    bool is_heap_exhausted = jvm_has_run_out_of_memory() && gc_heap_used_while_busy() >= 0;
    if (loader != NULL || package_end == NULL || is_heap_exhausted) {
        return false;
    }
    snprintf(out, capacity, "%.*s", (int)(package_end - signature), signature + 1);
    jclass packages = (*env)->FindClass(env, "java/lang/Package");
    jmethodID lookup =
        jvm_failed(env)
            ? NULL
            : (*env)->GetStaticMethodID(env, packages, "getSystemPackage0", "(" STRING ")" STRING);
    jstring package = jvm_failed(env) || lookup == NULL ? NULL : (*env)->NewStringUTF(env, out);
    jstring jar = jvm_failed(env) || package == NULL
                      ? NULL
                      : (*env)->CallStaticObjectMethod(env, packages, lookup, package);
    return !jvm_failed(env) && jvm_copy_string(env, jar, out, capacity);
}

static bool copy_module(char *out, size_t capacity, JNIEnv *env, jclass class)
{
    return jvm_copy_string(env, field_of(env, (*env)->GetModule(env, class), &module_name), out,
                           capacity);
}

void class_origin(char *out, size_t capacity, JNIEnv *env, jclass class, const char *signature)
{
    bool is_found = copy_code_source(out, capacity, env, class) ||
                    (jvm.jdk_version == 8 ? copy_boot_jar(out, capacity, env, class, signature)
                                          : copy_module(out, capacity, env, class));
    if (!is_found) {
        out[0] = '\0';
    }
}
