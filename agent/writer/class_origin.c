#include "agent/writer/class_origin.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent/jvm.h"

#define STRING "Ljava/lang/String;"
#define DOMAIN "Ljava/security/ProtectionDomain;"
#define FIRST_JDK_WITH_DOMAIN_FIELD 25

/* Null-safe. The field is looked up in the object's own class, which is initialized already. */
static jobject field_of(JNIEnv *env, jobject object, const char *name, const char *type)
{
    jfieldID field = object != NULL
                         ? (*env)->GetFieldID(env, (*env)->GetObjectClass(env, object), name, type)
                         : NULL;
    return jvm_failed(env) || field == NULL ? NULL : (*env)->GetObjectField(env, object, field);
}

static jobject protection_domain(JNIEnv *env, jclass class)
{
    if (jvm.jdk_version >= FIRST_JDK_WITH_DOMAIN_FIELD) {
        return field_of(env, class, "protectionDomain", DOMAIN);
    }
    jmethodID native_getter = (*env)->GetMethodID(env, (*env)->GetObjectClass(env, class),
                                                  "getProtectionDomain0", "()" DOMAIN);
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
    jobject source =
        field_of(env, protection_domain(env, class), "codesource", "Ljava/security/CodeSource;");
    jobject url = field_of(env, source, "location", "Ljava/net/URL;");
    char protocol[8];
    if (!jvm_copy_string(env, field_of(env, url, "protocol", STRING), protocol, sizeof protocol) ||
        strcmp(protocol, "jrt") == 0 ||
        !jvm_copy_string(env, field_of(env, url, "path", STRING), out, capacity)) {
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
    if (loader != NULL || package_end == NULL) {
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
    return jvm_copy_string(env, field_of(env, (*env)->GetModule(env, class), "name", STRING), out,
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
